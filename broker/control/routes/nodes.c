/* The node model's controls. */
#include "broker/cluster/nodes.h"

#include <stdlib.h>

#include "broker/cluster/coordinators.h"
#include "broker/control/cluster_json.h"
#include "broker/control/parameters.h"
#include "broker/control/route.h"

enum {
    USUAL_PAUSE_MS = 1000,
    LONGEST_PAUSE_MS = 600000
};

static void refuse_for_disk(struct control_call *call)
{
    control_refuse(call, STATUS_DISK_FULL, "the disk is full, so nothing was changed");
}

/* -1 unless the text is a number from 0 to INT32_MAX. */
static int32_t number_in(struct bytes text)
{
    char *rest;
    long long number = strtoll(text.data, &rest, 10);
    bool is_whole = text.size > 0 && rest == text.data + text.size;
    return is_whole && number >= 0 && number <= INT32_MAX ? (int32_t)number : -1;
}

/* Refuses the call if there is no such node. */
static struct node *find_node(struct control_call *call)
{
    const struct cluster *cluster = call->broker->cluster;
    int32_t id = number_in(call->parts[0]);
    if (id >= 1 && id <= cluster->node_count)
        return &cluster->nodes[id - 1];
    control_refuse(call, STATUS_NOT_FOUND, "there is no node \"%s\": --nodes is %d",
                   call->parts[0].data, cluster->node_count);
    return NULL;
}

static void get_nodes(struct control_call *call)
{
    control_reply(call, nodes_to_json(call->broker));
}

static void reply_with_node(struct control_call *call, const struct node *node,
                            const struct election *election)
{
    json_t *reply = json_pack("{si ss}", "node", node->id, "state", node_state_name(node));
    election_into_json(election, reply);
    control_reply(call, reply);
}

static void change_node(struct control_call *call, bool (*change)(struct node *, struct election *))
{
    struct node *node = find_node(call);
    struct election election = {call->broker->cluster, &call->arena};
    if (node == NULL)
        return;
    if (change(node, &election))
        reply_with_node(call, node, &election);
    else
        refuse_for_disk(call);
}

static void stop(struct control_call *call)
{
    change_node(call, node_stop);
}

static void crash(struct control_call *call)
{
    change_node(call, node_crash);
}

static void start(struct control_call *call)
{
    change_node(call, node_start);
}

static void change_copying(struct control_call *call, void (*change)(struct node *))
{
    struct node *node = find_node(call);
    if (node == NULL)
        return;
    if (!node->is_up) {
        control_refuse(call, STATUS_CONFLICT, "node %d is down; start it first", node->id);
        return;
    }
    change(node);
    reply_with_node(call, node, &(struct election){0});
}

static void lag(struct control_call *call)
{
    change_copying(call, node_lag);
}

static void catch_up(struct control_call *call)
{
    change_copying(call, node_catch_up);
}

/* The in-sync replica after the leader, which is the leader itself if it is alone. */
static int32_t next_in_sync(const struct partition *partition)
{
    struct int32_array in_sync = partition->in_sync;
    for (int32_t i = 0; i < in_sync.count; i++)
        if (in_sync.items[i] == partition->leader)
            return in_sync.items[(i + 1) % in_sync.count];
    return NO_NODE;
}

static void move_leader_of(struct control_call *call, struct partition *partition)
{
    struct election election = {call->broker->cluster, &call->arena};
    struct problem problem;
    int64_t target = next_in_sync(partition);
    const char *name = partition->topic->name.data;
    if (!parameter_integer(call->parameters, "node", 1, election.cluster->node_count, &target,
                           &problem)) {
        control_refuse(call, STATUS_BAD_REQUEST, "%s", problem.text);
    } else if (partition->leader == NO_NODE) {
        control_refuse(call, STATUS_CONFLICT,
                       "%s-%d is offline; start its last leader, or hold an unclean election", name,
                       partition->index);
    } else if (!partition_may_elect(partition, (int32_t)target)) {
        control_refuse(call, STATUS_CONFLICT, "node %d holds no in-sync replica of %s-%d",
                       (int)target, name, partition->index);
    } else {
        election_add(&election, partition, (int32_t)target, AS_IT_STANDS);
        if (election_hold(&election))
            reply_with_node(call, &election.cluster->nodes[target - 1], &election);
        else
            refuse_for_disk(call);
    }
}

static void move_leader(struct control_call *call)
{
    struct partition *partition =
        cluster_find_partition(call->broker->cluster, call->parts[0], number_in(call->parts[1]));
    if (partition != NULL)
        move_leader_of(call, partition);
    else
        control_refuse(call, STATUS_NOT_FOUND, "there is no partition \"%s\" of topic \"%s\"",
                       call->parts[1].data, call->parts[0].data);
}

static void move_coordinator(struct control_call *call, enum coordinator_kind kind)
{
    struct cluster *cluster = call->broker->cluster;
    if (cluster_require_internal_topic(cluster, kind) != NULL)
        move_leader_of(call, cluster_coordinator_partition(cluster, kind, call->parts[0]));
    else
        refuse_for_disk(call);
}

static void move_group(struct control_call *call)
{
    move_coordinator(call, GROUP_COORDINATOR);
}

static void move_transaction(struct control_call *call)
{
    move_coordinator(call, TRANSACTION_COORDINATOR);
}

/* Each node in turn stops, pauses, starts and pauses. It lives in its call's arena. */
struct roll {
    struct control_call *call;
    struct timer timer;
    int64_t pause_ms;
    int32_t steps_taken;
    json_t *reply;
};

static void end_roll(struct control_call *call)
{
    struct roll *roll = call->holder;
    timer_stop(call->broker->env.clock, &roll->timer);
    json_decref(roll->reply);
}

static void add_preferred_leaders(struct election *election)
{
    FOR_EACH_TOPIC (topic, election->cluster) {
        FOR_EACH_PARTITION (partition, topic) {
            int32_t preferred = partition->replicas.items[0];
            if (partition->leader != preferred && partition_may_elect(partition, preferred))
                election_add(election, partition, preferred, AFTER_CATCHING_UP);
        }
    }
}

static bool take_step(int32_t step, struct election *election)
{
    struct cluster *cluster = election->cluster;
    if (step < 2 * cluster->node_count)
        return (step % 2 == 0 ? node_stop : node_start)(&cluster->nodes[step / 2], election);
    add_preferred_leaders(election);
    return election_hold(election);
}

static void continue_roll(struct timer *timer)
{
    struct roll *roll = CONTAINER_OF(timer, struct roll, timer);
    struct control_call *call = roll->call;
    struct election election = {call->broker->cluster, &call->arena};
    if (!take_step(roll->steps_taken++, &election)) {
        end_roll(call);
        control_refuse(call, STATUS_DISK_FULL, "the disk is full, so the roll ended early");
        return;
    }
    election_into_json(&election, roll->reply);
    if (roll->steps_taken > 2 * election.cluster->node_count)
        control_reply(call, roll->reply);
    else
        timer_start(call->broker->env.clock, timer, REAL_TIME, roll->pause_ms);
}

static void start_roll(struct control_call *call)
{
    struct problem problem;
    struct roll *roll = arena_alloc(&call->arena, sizeof *roll);
    *roll = (struct roll){.call = call, .timer.fire = continue_roll, .pause_ms = USUAL_PAUSE_MS};
    if (!parameter_integer(call->parameters, "pause_ms", 0, LONGEST_PAUSE_MS, &roll->pause_ms,
                           &problem)) {
        control_refuse(call, STATUS_BAD_REQUEST, "%s", problem.text);
        return;
    }
    roll->reply = json_object();
    call->holder = roll;
    call->cancel = end_roll;
    continue_roll(&roll->timer);
}

const struct route nodes_routes[] = {
    {"GET", "/v1/nodes", "", get_nodes},
    {"POST", "/v1/nodes/roll", "pause_ms", start_roll},
    {"POST", "/v1/nodes/{}/stop", "", stop},
    {"POST", "/v1/nodes/{}/crash", "", crash},
    {"POST", "/v1/nodes/{}/start", "", start},
    {"POST", "/v1/nodes/{}/lag", "", lag},
    {"POST", "/v1/nodes/{}/catch-up", "", catch_up},
    {"POST", "/v1/topics/{}/partitions/{}/move", "node", move_leader},
    {"POST", "/v1/groups/{}/move", "node", move_group},
    {"POST", "/v1/transactions/{}/move", "node", move_transaction},
    {0},
};
