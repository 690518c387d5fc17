/* Both resets: of everything, and the one that live clients go on through. */
#include "broker/api/faults.h"
#include "broker/api/sessions.h"
#include "broker/cluster/nodes.h"
#include "broker/control/control.h"
#include "broker/control/parameters.h"
#include "broker/control/route.h"
#include "broker/group/offsets/offsets.h"
#include "broker/txn/coordinator.h"

constexpr int64_t RECHECK_MS = 1;
/* A marker that finds no room has to follow the records' deletion, which does readers no harm. */
constexpr int MOST_MARKER_ROUNDS = 1000;
/* Deleted records give their space back once the journal is synced. */
constexpr int64_t RECHECK_ROOM_MS = 20;
constexpr int MOST_ROOM_ROUNDS = 250;

/* Where a partition's log ended once the aborts were in. */
struct log_end {
    struct uuid topic_id;
    int32_t index;
    int64_t offset;
};

DECLARE_VALUE_ARRAY(log_end_array, struct log_end)

/* A reset that keeps clients, which are served while it waits. It lives in its call's arena. */
struct clearing {
    int64_t began_ms;
    int marker_rounds;
    int room_rounds;
    struct log_end_array unsettled;
};

static struct control_reply abort_transactions(struct control_call *call);

static bool clear_topics(struct cluster *cluster)
{
    FOR_EACH_TOPIC (topic, cluster)
        if (!topic_clear(topic))
            return false;
    return true;
}

/* Only the records' deletion may draw on the reserve, so on a full disk it goes first. */
static struct control_reply make_room_and_start_again(struct control_call *call)
{
    struct clearing *clearing = call->state;

    if (++clearing->room_rounds == MOST_ROOM_ROUNDS)
        return control_refuse(STATUS_DISK_FULL, "the disk is full, so the reset ended early");
    (void)clear_topics(call->broker->cluster);
    clearing->unsettled.count = 0;
    return control_later(abort_transactions, RECHECK_ROOM_MS);
}

static struct control_reply fail(const struct control_call *call, const struct problem *problem)
{
    log_error(call->broker->env.logger, "the reset failed: %s", problem->text);
    return control_refuse(STATUS_FAILED, "the reset failed: %s", problem->text);
}

static struct control_reply finish(struct control_call *call)
{
    struct problem problem;

    return call->control->apply_options(call->control, &problem)
               ? control_reply(json_pack("{sb}", "reset", true))
               : fail(call, &problem);
}

static bool heal_nodes(struct cluster *cluster, struct arena *arena)
{
    for (struct node *node = cluster->nodes; node < cluster->nodes + cluster->node_count; node++) {
        node_catch_up(node);
        if (!node_start(node, &(struct election){cluster, arena}))
            return false;
    }
    return true;
}

static bool move_committed_offsets(struct groups *groups, const struct topic_offsets *offsets)
{
    struct store *store = groups->env->store;
    const struct topic *topic = cluster_find_topic(groups->cluster, offsets->name);

    FOR_EACH_OFFSET (stored, &offsets->committed) {
        const struct partition *partition = topic_partition(topic, stored->partition);
        struct offset_record record = stored_offset_record(stored);
        if (partition == NULL || record.offset == partition->cleared_offset)
            continue;
        record.offset = partition->cleared_offset;
        record.leader_epoch = NO_EPOCH;
        record.metadata = arena_copy(store_arena(store), record.metadata);
        record.sequence = ++groups->offset_store->sequence;
        offsets_stage(store, offsets->group->id, NO_PRODUCER, topic->name, stored->partition,
                      &record);
    }
    return store_commit(store);
}

static bool clear_records(struct broker *broker)
{
    if (!clear_topics(broker->cluster))
        return false;
    FOR_EACH_GROUP (group, broker->groups) {
        FOR_EACH_TOPIC_OFFSETS (offsets, group) {
            if (!move_committed_offsets(broker->groups, offsets))
                return false;
        }
    }
    return true;
}

/* Only what is below the high watermark can be deleted, and the rest would come to be read. */
static struct control_reply clear_once_settled(struct control_call *call)
{
    struct log_end_array *unsettled = &((struct clearing *)call->state)->unsettled;
    struct cluster *cluster = call->broker->cluster;

    if (!heal_nodes(cluster, &call->arena))
        return make_room_and_start_again(call);
    for (; unsettled->count > 0; unsettled->count--) {
        const struct log_end *end = &unsettled->items[unsettled->count - 1];
        const struct partition *partition =
            topic_partition(cluster_find_topic_by_id(cluster, end->topic_id), end->index);
        if (partition != NULL &&
            partition->high_watermark < MIN(end->offset, partition->log_end_offset))
            return control_later(clear_once_settled, RECHECK_MS);
    }
    if (!clear_records(call->broker))
        return make_room_and_start_again(call);
    broker_clear_findings_and_log(call->broker);
    return finish(call);
}

static struct control_reply abort_transactions(struct control_call *call)
{
    struct clearing *clearing = call->state;
    bool owes_markers = false;

    if (!heal_nodes(call->broker->cluster, &call->arena))
        return make_room_and_start_again(call);
    FOR_EACH_TXN (txn, call->broker->txns) {
        if (txn->record.started_ms > clearing->began_ms)
            continue;
        if (txn->record.state == TXN_ONGOING && txn->holding_endings == 0 &&
            txn_fence(txn) != KAFKA_NONE)
            return make_room_and_start_again(call);
        owes_markers |= txn->holding_endings > 0;
    }
    if (owes_markers && ++clearing->marker_rounds < MOST_MARKER_ROUNDS)
        return control_later(abort_transactions, RECHECK_MS);
    FOR_EACH_TOPIC (topic, call->broker->cluster)
        FOR_EACH_PARTITION (partition, topic)
            if (partition->high_watermark < partition->log_end_offset)
                log_end_array_add(
                    &call->arena, &clearing->unsettled,
                    (struct log_end){topic->id, partition->index, partition->log_end_offset});
    return clear_once_settled(call);
}

static struct control_reply reset_around_clients(struct control_call *call)
{
    struct clearing *clearing = call->state = arena_alloc(&call->arena, sizeof *clearing);

    *clearing = (struct clearing){call->broker->env.clock->now_ms};
    faults_clear(call->broker->faults);
    sessions_review_silence(call->broker->sessions);
    return abort_transactions(call);
}

static struct control_reply reset(struct control_call *call)
{
    struct control *control = call->control;
    struct problem problem;
    bool erases = false;
    bool keeps_clients = false;

    if (!parameter_flag(call->parameters, "erase", &erases, &problem) ||
        !parameter_flag(call->parameters, "keep_clients", &keeps_clients, &problem))
        return control_bad_request(&problem);
    if (!erases && !control->started_empty)
        return control_refuse(STATUS_CONFLICT,
                              "%s held data before this start, which a reset would delete too; "
                              "allow that with \"erase\": true, or --erase",
                              call->broker->env.settings->data_dir);
    control_cancel_calls(control, "muster was reset");
    if (keeps_clients)
        return reset_around_clients(call);
    control->started_empty = true;
    return server_reset(control->server, &problem) ? finish(call) : fail(call, &problem);
}

const struct route reset_routes[] = {
    {"POST", "/v1/reset", "erase keep_clients", reset},
    {0},
};
