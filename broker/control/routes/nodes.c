/* The node model's controls. */
#include "broker/cluster/nodes.h"

#include <stdlib.h>

#include "broker/cluster/coordinators.h"
#include "broker/control/cluster_json.h"
#include "broker/control/parameters.h"
#include "broker/control/route.h"

constexpr int USUAL_PAUSE_MS = 1000;
constexpr int LONGEST_PAUSE_MS = 600000;

static struct control_reply disk_is_full(void)
{
    return control_refuse(STATUS_DISK_FULL, "the disk is full, so nothing was changed");
}

/* -1 unless the text is a number from 0 to INT32_MAX. */
static int32_t number_in(struct bytes text)
{
    char *rest;
    long long number = strtoll(text.data, &rest, 10);
    bool is_whole = text.size > 0 && rest == text.data + text.size;
    return is_whole && number >= 0 && number <= INT32_MAX ? (int32_t)number : -1;
}

static struct node *find_node(const struct control_call *call)
{
    const struct cluster *cluster = call->broker->cluster;
    int32_t id = number_in(call->parts[0]);
    return id >= 1 && id <= cluster->node_count ? &cluster->nodes[id - 1] : NULL;
}

static struct control_reply no_such_node(const struct control_call *call)
{
    return control_refuse(STATUS_NOT_FOUND, "there is no node \"%s\": --nodes is %d",
                          call->parts[0].data, call->broker->cluster->node_count);
}

static struct control_reply get_nodes(struct control_call *call)
{
    return control_reply(nodes_to_json(call->broker));
}

static struct control_reply reply_with_node(const struct node *node,
                                            const struct election *election)
{
    json_t *reply = json_pack("{si ss}", "node", node->id, "state", node_state_name(node));
    election_into_json(election, reply);
    return control_reply(reply);
}

static struct control_reply change_node(struct control_call *call,
                                        bool (*change)(struct node *, struct election *))
{
    struct node *node = find_node(call);
    struct election election = {call->broker->cluster, &call->arena};
    if (node == NULL)
        return no_such_node(call);
    return change(node, &election) ? reply_with_node(node, &election) : disk_is_full();
}

static struct control_reply stop(struct control_call *call)
{
    return change_node(call, node_stop);
}

static struct control_reply crash(struct control_call *call)
{
    return change_node(call, node_crash);
}

static struct control_reply start(struct control_call *call)
{
    return change_node(call, node_start);
}

static struct control_reply change_copying(struct control_call *call, void (*change)(struct node *))
{
    struct node *node = find_node(call);
    if (node == NULL)
        return no_such_node(call);
    if (!node->is_up)
        return control_refuse(STATUS_CONFLICT, "node %d is down; start it first", node->id);
    change(node);
    return reply_with_node(node, &(struct election){0});
}

static struct control_reply lag(struct control_call *call)
{
    return change_copying(call, node_lag);
}

static struct control_reply catch_up(struct control_call *call)
{
    return change_copying(call, node_catch_up);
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

static struct control_reply move_leader_of(struct control_call *call, struct partition *partition)
{
    struct election election = {call->broker->cluster, &call->arena};
    struct problem problem;
    int64_t target = next_in_sync(partition);
    const char *name = partition->topic->name.data;
    if (!parameter_integer(call->parameters, "node", 1, election.cluster->node_count, &target,
                           &problem))
        return control_bad_request(&problem);
    if (partition->leader == NO_NODE)
        return control_refuse(
            STATUS_CONFLICT, "%s-%d is offline; start its last leader, or hold an unclean election",
            name, partition->index);
    if (!partition_may_elect(partition, (int32_t)target))
        return control_refuse(STATUS_CONFLICT, "node %d holds no in-sync replica of %s-%d",
                              (int)target, name, partition->index);
    election_add(&election, partition, (int32_t)target, AS_IT_STANDS);
    if (!election_hold(&election))
        return disk_is_full();
    return reply_with_node(&election.cluster->nodes[target - 1], &election);
}

static struct control_reply move_leader(struct control_call *call)
{
    struct partition *partition =
        cluster_find_partition(call->broker->cluster, call->parts[0], number_in(call->parts[1]));
    if (partition != NULL)
        return move_leader_of(call, partition);
    return control_refuse(STATUS_NOT_FOUND, "there is no partition \"%s\" of topic \"%s\"",
                          call->parts[1].data, call->parts[0].data);
}

static struct control_reply move_coordinator(struct control_call *call, enum coordinator_kind kind)
{
    struct cluster *cluster = call->broker->cluster;
    if (cluster_require_internal_topic(cluster, kind) != NULL)
        return move_leader_of(call, cluster_coordinator_partition(cluster, kind, call->parts[0]));
    return disk_is_full();
}

static struct control_reply move_group(struct control_call *call)
{
    return move_coordinator(call, GROUP_COORDINATOR);
}

static struct control_reply move_transaction(struct control_call *call)
{
    return move_coordinator(call, TRANSACTION_COORDINATOR);
}

/* Each node in turn stops, pauses, starts and pauses. It lives in its call's arena. */
struct roll {
    int64_t pause_ms;
    int32_t steps_taken;
    json_t *reply;
};

static void end_roll(struct control_call *call)
{
    struct roll *roll = call->state;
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

static struct control_reply continue_roll(struct control_call *call)
{
    struct roll *roll = call->state;
    struct election election = {call->broker->cluster, &call->arena};
    if (!take_step(roll->steps_taken++, &election))
        return control_refuse(STATUS_DISK_FULL, "the disk is full, so the roll ended early");
    election_into_json(&election, roll->reply);
    if (roll->steps_taken <= 2 * election.cluster->node_count)
        return control_later(continue_roll, roll->pause_ms);
    /* The call lets go of its own reference before the reply leaves the loop. */
    return control_reply(json_incref(roll->reply));
}

static struct control_reply start_roll(struct control_call *call)
{
    struct problem problem;
    struct roll *roll = arena_alloc(&call->arena, sizeof *roll);
    *roll = (struct roll){.pause_ms = USUAL_PAUSE_MS};
    if (!parameter_integer(call->parameters, "pause_ms", 0, LONGEST_PAUSE_MS, &roll->pause_ms,
                           &problem))
        return control_bad_request(&problem);
    roll->reply = json_object();
    call->state = roll;
    call->release = end_roll;
    return continue_roll(call);
}

const struct route nodes_routes[] = {
    {"GET", "/v1/nodes", "", get_nodes},
    {"POST", "/v1/nodes/roll", "pause_ms", start_roll, .is_lasting = true},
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
