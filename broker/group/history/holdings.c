#include "broker/group/history/holdings.h"

#include "broker/base/findings.h"

static struct held_topic *find_topic(struct history *history, struct bytes name)
{
    struct held_topic *topic = history->latest_topic;

    if (topic == NULL || !bytes_equal(topic->name, name))
        MAP_FIND(by_name, history->topics, name, topic);
    return history->latest_topic = topic;
}

struct holding *holdings_find(struct history *history, const struct partition *partition)
{
    struct held_topic *topic = find_topic(history, partition->topic->name);
    return topic != NULL && partition->index < topic->count ? &topic->partitions[partition->index]
                                                            : NULL;
}

static struct holding *holding_of(struct held_partition partition)
{
    return &partition.topic->partitions[partition.index];
}

static struct held_partition require_partition(struct history *history,
                                               const struct partition *partition)
{
    struct held_topic *topic = find_topic(history, partition->topic->name);

    if (topic == NULL) {
        topic = history->latest_topic = xcalloc(1, sizeof *topic);
        topic->name = bytes_dup(partition->topic->name);
        topic->position = HASH_CNT(by_name, history->topics);
        MAP_ADD(by_name, history->topics, topic->name, topic);
    }
    if (partition->index >= topic->count) {
        int32_t count = MIN(2 * partition->index + 1, partition->topic->partition_count);
        topic->partitions = xrealloc(topic->partitions, count * sizeof *topic->partitions);
        memset(topic->partitions + topic->count, 0,
               (count - topic->count) * sizeof *topic->partitions);
        topic->count = count;
    }
    topic->references++;
    return (struct held_partition){topic, partition->index};
}

static void stop(struct holding *holding, int64_t stopped_ms)
{
    struct member_lane *lane = holding->holder;

    lane_refer(&holding->stopped_by, lane);
    holding->holder = NULL;
    holding->stopped_ms = stopped_ms;
    holding->share = 1.0F / (float)lane->held_count;
}

/* Stops what the lane holds and the current call has not stamped. */
static void release_list(struct member_lane *lane, int64_t stopped_ms)
{
    uint32_t stamp = lane->history->stamp;

    for (uint32_t i = 0; i < lane->held_count; i++) {
        struct holding *holding = holding_of(lane->held[i]);
        if (holding->holder == lane && holding->stamp != stamp) {
            stop(holding, stopped_ms);
            holding->stamp = stamp;
        }
        lane->held[i].topic->references--;
    }
    free(lane->held);
    lane->held = NULL;
    lane->held_count = 0;
}

void holdings_stop_all(struct member_lane *lane, int64_t stopped_ms)
{
    lane->history->stamp++;
    /* What it was given and never collected has stood still since then. */
    release_list(lane, lane->idle_share > 0 ? lane->given_ms : MAX(stopped_ms, lane->given_ms));
    lane->idle_share = 0;
}

static void report_double_assignment(const struct member_lane *lane, const struct holding *holding,
                                     struct held_partition partition)
{
    const struct group *group = lane->history->group;
    const struct group_summary summary = group_summarize(group);

    findings_report(lane->history->env->findings, FINDING_DOUBLE_ASSIGNMENT, group->id,
                    summary.leader->identity.client_id,
                    "In generation %d the leader gave %.*s-%d to both %.*s and %.*s.",
                    summary.generation, BYTES_ARGS(partition.topic->name), partition.index,
                    BYTES_ARGS(holding->holder->name), BYTES_ARGS(lane->name));
}

static void take(struct member_lane *lane, struct held_partition partition)
{
    struct history *history = lane->history;
    struct holding *holding = holding_of(partition);

    if (holding->holder != NULL && holding->holder != lane) {
        if (history->assignment_stamp != 0 && holding->stamp >= history->assignment_stamp)
            report_double_assignment(lane, holding, partition);
        stop(holding, history->env->clock->now_ms);
    }
    if (holding->stopped_by != NULL) {
        if (holding->stopped_by != lane)
            history_add_move(history);
        history_add_loss(history, holding->share, holding->stopped_ms);
        if (lane->is_parked || lane->is_paused)
            lane->idle_share += holding->share;
        lane_refer(&holding->stopped_by, NULL);
    }
    holding->holder = lane;
    holding->stamp = history->stamp;
}

/* A member that missed its assignment never gave up what that took away. */
static bool keep(struct member_lane *lane, const struct partition *partition)
{
    struct holding *holding = holdings_find(lane->history, partition);

    if (holding != NULL && holding->stopped_by == lane) {
        lane_refer(&holding->stopped_by, NULL);
        holding->holder = lane;
    }
    return holding != NULL && holding->holder == lane;
}

static void replace_list(struct member_lane *lane, struct partition_array partitions, bool may_gain)
{
    struct history *history = lane->history;
    struct held_partition *held =
        partitions.count > 0 ? xmalloc(partitions.count * sizeof *held) : NULL;
    uint32_t held_count = 0;

    history_add_loss(history, lane->idle_share, lane->given_ms);
    lane->idle_share = 0;
    lane->given_ms = history->env->clock->now_ms;
    history->stamp++;
    FOR_EACH (partition, partitions) {
        if (!may_gain && !keep(lane, *partition))
            continue;
        held[held_count] = require_partition(history, *partition);
        take(lane, held[held_count++]);
    }
    release_list(lane, lane->given_ms);
    lane->held = held;
    lane->held_count = held_count;
    lane_refresh(lane);
}

void holdings_assign(struct member_lane *lane, struct partition_array partitions)
{
    bool is_unknown =
        partitions.count == NULL_ARRAY || lane->history->group->type->shares_partitions;

    lane->history->unknown_holders += is_unknown - lane->holds_unknown;
    lane->holds_unknown = is_unknown;
    replace_list(lane, is_unknown ? (struct partition_array){0} : partitions, true);
}

void holdings_keep(struct member_lane *lane, struct partition_array partitions)
{
    replace_list(lane, partitions, false);
}

void holdings_excuse(struct history *history, int64_t ms)
{
    for (struct held_topic *topic = history->topics; topic != NULL; topic = topic->by_name.next) {
        for (int32_t i = 0; i < topic->count; i++)
            topic->partitions[i].stopped_ms += ms;
    }
    FOR_EACH_MEMBER (member, history->group) {
        if (member->lane != NULL)
            member->lane->given_ms += ms;
    }
}

/* Gives whether the partition still waits for its next holder. */
static bool settle_stop(struct history *history, struct holding *holding)
{
    if (holding->stopped_by == NULL)
        return false;
    if (history->assignment_stamp != 0 && holding->stamp >= history->assignment_stamp)
        return true;
    history_add_loss(history, holding->share, holding->stopped_ms);
    lane_refer(&holding->stopped_by, NULL);
    return false;
}

static void note_change(struct history *history, struct rebalance *rebalance,
                        struct held_partition partition)
{
    struct holding *holding = holding_of(partition);
    struct change change = {partition};

    if (holding->settled == holding->holder)
        return;
    lane_refer(&change.from, holding->settled);
    lane_refer(&holding->settled, holding->holder);
    partition.topic->references++;
    buffer_append(&rebalance->changes, &change, sizeof change);
    history->change_count++;
}

static void free_topic(struct history *history, struct held_topic *topic)
{
    for (int32_t i = 0; i < topic->count; i++) {
        lane_refer(&topic->partitions[i].stopped_by, NULL);
        lane_refer(&topic->partitions[i].settled, NULL);
    }
    HASH_DELETE(by_name, history->topics, topic);
    history->latest_topic = NULL;
    bytes_free(topic->name);
    free(topic->partitions);
    free(topic);
}

int32_t holdings_settle(struct history *history, struct rebalance *rebalance)
{
    struct held_topic *topic, *next;
    uint32_t position = 0;
    int32_t held_count = 0;
    bool any_on_the_way = false;

    HASH_ITER (by_name, history->topics, topic, next) {
        for (int32_t i = 0; i < topic->count; i++) {
            any_on_the_way |= settle_stop(history, &topic->partitions[i]);
            held_count += topic->partitions[i].holder != NULL;
            note_change(history, rebalance, (struct held_partition){topic, i});
        }
        if (topic->references == 0 && !any_on_the_way)
            free_topic(history, topic);
        else
            topic->position = position++;
    }
    history->assignment_stamp = 0;
    return any_on_the_way ? -1 : held_count;
}

void holdings_drop_changes(struct history *history, struct rebalance *rebalance)
{
    struct change *changes = (struct change *)rebalance->changes.data;
    size_t count = rebalance->changes.size / sizeof *changes;

    for (size_t i = 0; i < count; i++) {
        changes[i].partition.topic->references--;
        lane_refer(&changes[i].from, NULL);
    }
    history->change_count -= count;
    buffer_free(&rebalance->changes);
    rebalance->changes_dropped = true;
}

void holdings_free(struct history *history)
{
    struct held_topic *topic, *next;

    HASH_ITER (by_name, history->topics, topic, next)
        free_topic(history, topic);
}
