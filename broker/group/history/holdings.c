/* Who consumes each partition, and what it costs while nobody does. */
#include <inttypes.h>

#include "broker/base/findings.h"
#include "broker/group/history/rebalances.h"

static struct held_topic *find_topic(struct history *history, struct bytes name)
{
    struct held_topic *topic = history->latest_topic;

    if (topic == NULL || !bytes_equal(topic->name, name))
        MAP_FIND(by_name, history->topics, name, topic);
    return history->latest_topic = topic;
}

struct holding *holdings_find(struct history *history, struct bytes name, int32_t index)
{
    struct held_topic *topic = history != NULL ? find_topic(history, name) : NULL;
    return topic != NULL && index < topic->count ? &topic->partitions[index] : NULL;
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

/* Stops what the lane holds and the current call has not stamped. Gives whether there was any. */
static bool release_list(struct member_lane *lane, int64_t stopped_ms)
{
    uint32_t stamp = lane->history->stamp;
    bool any_stopped = false;

    for (uint32_t i = 0; i < lane->held_count; i++) {
        struct holding *holding = holding_of(lane->held[i]);
        if (holding->holder == lane && holding->stamp != stamp) {
            stop(holding, stopped_ms);
            holding->stamp = stamp;
            any_stopped = true;
        }
        lane->held[i].topic->references--;
    }
    free(lane->held);
    lane->held = NULL;
    lane->held_count = 0;
    return any_stopped;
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
                    BYTES_ARGS(lane_identity(holding->holder)->id),
                    BYTES_ARGS(lane_identity(lane)->id));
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
    struct holding *holding =
        holdings_find(lane->history, partition->topic->name, partition->index);

    if (holding != NULL && holding->stopped_by == lane) {
        lane_refer(&holding->stopped_by, NULL);
        holding->holder = lane;
    }
    return holding != NULL && holding->holder == lane;
}

static bool replace_list(struct member_lane *lane, struct partition *const *partitions,
                         size_t count, bool may_gain)
{
    struct history *history = lane->history;
    struct held_partition *held = count > 0 ? xmalloc(count * sizeof *held) : NULL;
    uint32_t held_count = 0;

    history_add_loss(history, lane->idle_share, lane->given_ms);
    lane->idle_share = 0;
    lane->given_ms = history->env->clock->now_ms;
    history->stamp++;
    for (size_t i = 0; i < count; i++) {
        if (!may_gain && !keep(lane, partitions[i]))
            continue;
        held[held_count] = require_partition(history, partitions[i]);
        take(lane, held[held_count++]);
    }
    bool any_stopped = release_list(lane, lane->given_ms);
    lane->held = held;
    lane->held_count = held_count;
    lane_refresh(lane);
    return any_stopped;
}

static void set_unknown(struct member_lane *lane, bool is_unknown)
{
    lane->history->unknown_holders += is_unknown - lane->holds_unknown;
    lane->holds_unknown = is_unknown;
}

bool history_member_holds(struct member *member, struct partition *const *partitions, size_t count)
{
    set_unknown(lane_of(member), false);
    return replace_list(member->lane, partitions, count, true);
}

void history_member_keeps(struct member *member, struct partition *const *partitions, size_t count)
{
    replace_list(lane_of(member), partitions, count, false);
}

void history_member_holds_unknown(struct member *member)
{
    set_unknown(lane_of(member), true);
    replace_list(member->lane, NULL, 0, false);
}

void history_assignment_begins(struct group *group)
{
    struct history *history = history_of(group);
    history->assignment_stamp = ++history->stamp;
}

struct member *history_holder(const struct group *group, struct bytes topic, int32_t partition)
{
    const struct holding *holding = holdings_find(group->history, topic, partition);
    return holding != NULL && holding->holder != NULL ? holding->holder->member : NULL;
}

size_t history_held_count(const struct member *member)
{
    return member->lane != NULL ? member->lane->held_count : 0;
}

int64_t history_assigned_count(const struct group *group)
{
    int64_t count = 0;

    if (group->history == NULL)
        return 0;
    if (group->history->unknown_holders > 0)
        return -1;
    for (const struct held_topic *topic = group->history->topics; topic;
         topic = topic->by_name.next)
        for (int32_t i = 0; i < topic->count; i++)
            count += topic->partitions[i].holder != NULL;
    return count;
}

void history_member_committed(struct member *member, const struct partition *partition,
                              int64_t offset, int64_t previous)
{
    struct member_lane *lane = lane_of(member);
    const struct env *env = lane->history->env;
    struct bytes group = member->group->id, client = member->identity.client_id;
    struct bytes topic = partition->topic->name;
    const struct holding *holding = holdings_find(lane->history, topic, partition->index);
    struct rebalance *latest = history_latest(lane->history);

    if (latest != NULL && latest->ended_ms != 0 && latest->first_commit_ms == 0)
        latest->first_commit_ms = env->clock->now_ms;
    if (!lane->holds_unknown &&
        (holding == NULL || (holding->holder != lane && holding->stopped_by != lane)))
        findings_report(env->findings, FINDING_FOREIGN_COMMIT, group, client,
                        "Member %.*s committed %.*s-%d, which is not assigned to it.",
                        BYTES_ARGS(member->identity.id), BYTES_ARGS(topic), partition->index);
    if (offset > partition->log_end_offset)
        findings_report(env->findings, FINDING_COMMIT_PAST_END, group, client,
                        "It committed offset %" PRId64 " of %.*s-%d, which ends at %" PRId64 ".",
                        offset, BYTES_ARGS(topic), partition->index, partition->log_end_offset);
    if (offset < previous)
        findings_report(env->findings, FINDING_BACKWARD_COMMIT, group, client,
                        "It committed offset %" PRId64 " of %.*s-%d after %" PRId64 ".", offset,
                        BYTES_ARGS(topic), partition->index, previous);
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
