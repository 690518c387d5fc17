/* A group's rebalances, as data and as an explanation. */
#include "broker/control/group_json.h"
#include "broker/group/history/present.h"
#include "protocol/codec/json.h"

enum {
    /* Older rebalances show no holders once a reply has listed this many partitions. */
    MOST_LISTED_PARTITIONS = 20000
};

/* Who held each partition at one moment. It starts at the present, and steps back. */
struct holders {
    const struct history *history;
    const struct member_lane ***by_topic; /* By position, then partition. */
    bool is_known;
    int64_t listed_count;
};

struct listed_lane {
    const struct member_lane *lane;
    json_t *topics;
    UT_hash_handle by_lane;
};

static struct holders present_holders(const struct history *history, struct arena *arena)
{
    struct holders holders = {history, .is_known = true};

    holders.by_topic = arena_calloc(arena, HASH_CNT(by_name, history->topics), sizeof(void *));
    for (const struct held_topic *topic = history->topics; topic; topic = topic->by_name.next) {
        const struct member_lane **lanes = arena_calloc(arena, topic->count, sizeof(void *));
        for (int32_t i = 0; i < topic->count; i++)
            lanes[i] = topic->partitions[i].settled;
        holders.by_topic[topic->position] = lanes;
    }
    return holders;
}

static void step_back(struct holders *holders, const struct rebalance *rebalance)
{
    const struct change *changes = (const struct change *)rebalance->changes.data;

    for (size_t i = 0; i < rebalance->changes.size / sizeof *changes; i++)
        holders->by_topic[changes[i].partition.topic->position][changes[i].partition.index] =
            changes[i].from;
    holders->is_known &= !rebalance->changes_dropped;
}

static json_t *topics_of(struct listed_lane **listed, const struct member_lane *lane, json_t *list,
                         struct arena *arena)
{
    struct listed_lane *entry;

    HASH_FIND(by_lane, *listed, &lane, sizeof(void *), entry);
    if (entry == NULL) {
        json_t *member = identity_to_json(lane->name, lane_identity(lane));
        entry = arena_alloc(arena, sizeof *entry);
        *entry = (struct listed_lane){lane, json_object()};
        HASH_ADD(by_lane, *listed, lane, sizeof(void *), entry);
        json_object_set_new(member, "assignment", entry->topics);
        json_array_append_new(list, member);
    }
    return entry->topics;
}

static json_t *holders_to_json(struct holders *holders)
{
    struct listed_lane *listed = NULL;
    struct arena arena = {0};
    json_t *list = json_array();

    for (const struct held_topic *topic = holders->history->topics; topic;
         topic = topic->by_name.next) {
        for (int32_t i = 0; i < topic->count; i++) {
            const struct member_lane *lane = holders->by_topic[topic->position][i];
            if (lane != NULL)
                add_partition_to_json(topics_of(&listed, lane, list, &arena), topic->name, i);
        }
        holders->listed_count += topic->count;
    }
    HASH_CLEAR(by_lane, listed);
    arena_free(&arena);
    return list;
}

static void add_holders(json_t *json, struct holders *holders, const struct rebalance *rebalance)
{
    bool is_shown =
        !rebalance->partitions_unknown && holders->listed_count < MOST_LISTED_PARTITIONS;
    bool has_ended = rebalance->outcome != OUTCOME_OPEN;
    json_t *after =
        is_shown && has_ended && holders->is_known ? holders_to_json(holders) : json_null();

    step_back(holders, rebalance);
    json_object_set_new(json, "before",
                        is_shown && holders->is_known ? holders_to_json(holders) : json_null());
    json_object_set_new(json, "after", after);
}

static json_t *span_to_json(int64_t ms)
{
    return ms >= 0 ? json_integer(ms) : json_null();
}

static json_t *trigger_to_json(const struct kept_trigger *trigger)
{
    return json_pack("{ss so so so so so}", "cause", rebalance_cause_name(trigger->cause), "name",
                     bytes_to_json(trigger->name), "client", bytes_to_json(trigger->client_id),
                     "member_id", bytes_to_json(trigger->member_id), "client_reason",
                     bytes_to_json(trigger->client_reason), "detail",
                     bytes_to_json(trigger->detail));
}

static json_t *later_triggers_to_json(const struct rebalance *rebalance)
{
    json_t *list = json_array();

    for (int32_t i = 1; i < MIN(rebalance->trigger_count, MOST_TRIGGERS); i++)
        json_array_append_new(list, trigger_to_json(&rebalance->triggers[i]));
    return list;
}

static json_t *tell(const struct rebalance *rebalance)
{
    struct buffer text = {0};

    history_describe_rebalance(&text, rebalance);
    return sentence_to_json(&text);
}

static json_t *times_to_json(const struct rebalance *rebalance)
{
    const struct member_lane *slowest = rebalance->slowest;

    return json_pack(
        "{sI so sI so so so so so}", "started_ms", (json_int_t)rebalance->started_ms, "ended_ms",
        rebalance->ended_ms != 0 ? json_integer(rebalance->ended_ms) : json_null(), "detect_ms",
        (json_int_t)rebalance->triggers[0].silent_ms, "join_ms", span_to_json(rebalance->join_ms),
        "sync_ms", span_to_json(rebalance->sync_ms), "first_commit_ms",
        span_to_json(rebalance->first_commit_ms), "slowest_name",
        bytes_to_json(slowest != NULL ? slowest->name : NULL_BYTES), "slowest_client",
        bytes_to_json(slowest != NULL ? lane_identity(slowest)->client_id : NULL_BYTES));
}

static json_t *rebalance_to_json(const struct rebalance *rebalance)
{
    bool is_known = !rebalance->partitions_unknown;
    json_t *json =
        json_pack("{si ss si}", "generation", rebalance->generation, "outcome",
                  rebalance_outcome_name(rebalance->outcome), "members", rebalance->member_count);

    json_object_update_new(json, trigger_to_json(&rebalance->triggers[0]));
    json_object_update_new(json, times_to_json(rebalance));
    json_object_update_new(
        json, json_pack("{so so so so}", "partitions_moved",
                        is_known ? json_integer(rebalance->partitions_moved) : json_null(),
                        "member_seconds_lost",
                        is_known ? seconds_to_json(rebalance->member_seconds_lost) : json_null(),
                        "also", later_triggers_to_json(rebalance), "sentence", tell(rebalance)));
    return json;
}

json_t *rebalances_to_json(const struct group *group)
{
    const struct rebalance *rebalance;
    json_t *list = json_array();
    struct arena arena = {0};

    if (group->history == NULL)
        return list;
    DL_FOREACH (group->history->rebalances, rebalance)
        json_array_append_new(list, rebalance_to_json(rebalance));

    struct holders holders = present_holders(group->history, &arena);
    rebalance = history_latest(group->history);
    for (size_t i = json_array_size(list); i > 0; i--, rebalance = rebalance->prev)
        add_holders(json_array_get(list, i - 1), &holders, rebalance);
    arena_free(&arena);
    return list;
}

json_t *explanation_to_json(const struct group *group)
{
    const struct rebalance *rebalance;
    struct buffer status = {0}, totals = {0};
    json_t *history = json_array();

    DL_FOREACH (group->history != NULL ? group->history->rebalances : NULL, rebalance)
        json_array_append_new(history, rebalance_to_json(rebalance));
    history_describe_present(&status, group);
    history_describe_totals(&totals, group->history);
    return json_pack("{so sI so so so}", "group", bytes_to_json(group->id), "now_ms",
                     (json_int_t)group->groups->env->clock->now_ms, "rebalances", history, "totals",
                     sentence_to_json(&totals), "status", sentence_to_json(&status));
}
