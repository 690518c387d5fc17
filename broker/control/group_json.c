#include "broker/control/group_json.h"

#include "broker/group/history/present.h"
#include "broker/group/lag.h"
#include "protocol/codec/json.h"

json_t *sentence_to_json(struct buffer *text)
{
    struct buffer printable = {0};

    buffer_append_printable(&printable, buffer_bytes(text));
    json_t *sentence = bytes_to_json(buffer_bytes(&printable));
    buffer_free(&printable);
    buffer_free(text);
    return sentence;
}

void add_partition_to_json(json_t *topics, struct bytes topic, int32_t index)
{
    json_t *indexes = json_object_get(topics, topic.data);

    if (indexes == NULL)
        json_object_set_new(topics, topic.data, indexes = json_array());
    json_array_append_new(indexes, json_integer(index));
}

json_t *identity_to_json(struct bytes name, const struct member_identity *identity)
{
    return json_pack("{so so so so}", "name", bytes_to_json(name), "member_id",
                     bytes_to_json(identity->id), "instance_id",
                     bytes_to_json(identity->instance_id), "client",
                     bytes_to_json(identity->client_id));
}

json_t *seconds_to_json(double seconds)
{
    /* Not round(), which would make every start load libm. */
    int64_t ms = ((int64_t)(seconds * 2000) + 1) / 2;
    return json_real((double)ms / 1000);
}

static json_t *summarize(const struct group *group, const struct group_lag *lag)
{
    const struct group_summary summary = group_summarize(group);
    const struct rebalance_totals totals = history_totals(group);
    bool is_known = lag->assigned_count >= 0;

    return json_pack(
        "{so ss ss so so si si so sI sI so}", "group", bytes_to_json(group->id), "type",
        group->type->name, "state", summary.state, "protocol_type",
        bytes_to_json(summary.protocol_type), "protocol", bytes_to_json(summary.protocol),
        "generation", summary.generation, "members", group_member_count(group),
        "assigned_partitions", is_known ? json_integer(lag->assigned_count) : json_null(), "lag",
        (json_int_t)lag->total, "rebalances", (json_int_t)totals.begun, "member_seconds_lost",
        is_known ? seconds_to_json(totals.member_seconds_lost) : json_null());
}

json_t *group_to_summary_json(const struct group *group)
{
    struct arena arena = {0};
    const struct group_lag lag = group_measure_lag(group, &arena);
    json_t *json = summarize(group, &lag);

    arena_free(&arena);
    return json;
}

static json_t *assignment_to_json(const struct member *member)
{
    struct arena arena = {0};
    const struct partition_array held = member->group->type->partitions_of(member, &arena);
    json_t *topics = held.count != NULL_ARRAY ? json_object() : json_null();

    FOR_EACH (each, held)
        add_partition_to_json(topics, (*each)->topic->name, (*each)->index);
    arena_free(&arena);
    return topics;
}

static enum activity present_activity(const struct member_lane *lane)
{
    if (lane == NULL)
        return ACTIVITY_WAITING;
    return lane_silent_since_ms(lane) != 0 ? ACTIVITY_SILENT
                                           : lane->periods[lane->period_count - 1].activity;
}

static json_t *member_to_json(const struct member *member, bool is_leader)
{
    json_t *json = identity_to_json(history_member_name(member), &member->identity);

    json_object_update_new(
        json, json_pack("{so sb sb ss so}", "host", bytes_to_json(member->identity.client_host),
                        "leader", is_leader, "connected", peer_is_present(member->peer), "activity",
                        lane_activity_name(present_activity(member->lane)), "assignment",
                        assignment_to_json(member)));
    return json;
}

static json_t *offsets_to_json(struct group_partition_array partitions)
{
    json_t *list = json_array();

    FOR_EACH (each, partitions) {
        const struct member_identity holder =
            each->holder != NULL ? each->holder->identity : (struct member_identity){0};
        json_array_append_new(
            list, json_pack("{so si so sI sI so so so}", "topic",
                            bytes_to_json(each->partition->topic->name), "partition",
                            each->partition->index, "committed",
                            each->committed != -1 ? json_integer(each->committed) : json_null(),
                            "end_offset", (json_int_t)each->partition->high_watermark, "lag",
                            (json_int_t)each->lag, "member_id", bytes_to_json(holder.id), "client",
                            bytes_to_json(holder.client_id), "name",
                            bytes_to_json(each->holder != NULL ? history_member_name(each->holder)
                                                               : NULL_BYTES)));
    }
    return list;
}

static json_t *expectations_to_json(const struct group *group, struct arena *arena)
{
    struct expectation_array expectations = group_expectations(group, arena);
    json_t *list = json_array();

    FOR_EACH (each, expectations) {
        json_t *json = identity_to_json(history_member_name(each->member), &each->member->identity);
        json_object_update_new(json, json_pack("{ss ss sI}", "action", each->action, "deadline",
                                               each->deadline, "deadline_in_ms",
                                               (json_int_t)each->deadline_in_ms));
        json_array_append_new(list, json);
    }
    return list;
}

json_t *group_to_json(const struct group *group)
{
    const struct member *leader = group_summarize(group).leader;
    struct arena arena = {0};
    const struct group_lag lag = group_measure_lag(group, &arena);
    json_t *json = summarize(group, &lag);
    json_t *members = json_array();
    struct buffer status = {0};

    FOR_EACH_MEMBER (member, group)
        json_array_append_new(members, member_to_json(member, member == leader));
    history_describe_present(&status, group);
    json_object_update_new(json, json_pack("{so so so so sI}", "members", members, "offsets",
                                           offsets_to_json(lag.partitions), "waiting_for",
                                           expectations_to_json(group, &arena), "status",
                                           sentence_to_json(&status), "now_ms",
                                           (json_int_t)group->groups->env->clock->now_ms));
    arena_free(&arena);
    return json;
}

static void add_period(json_t *periods, enum activity activity, int64_t from_ms)
{
    json_array_append_new(periods, json_pack("{ss sI}", "activity", lane_activity_name(activity),
                                             "from_ms", (json_int_t)from_ms));
}

static json_t *lane_to_json(const struct member_lane *lane)
{
    const struct period *last = &lane->periods[lane->period_count - 1];
    json_t *json = identity_to_json(lane->name, lane_identity(lane));
    json_t *periods = json_array();

    for (const struct period *each = lane->periods; each <= last; each++)
        add_period(periods, each->activity, each->from_ms);
    if (present_activity(lane) != last->activity)
        add_period(periods, ACTIVITY_SILENT,
                   MAX(lane_silent_since_ms(lane), (int64_t)last->from_ms));
    json_object_set_new(json, "left_ms",
                        lane->departure != NULL ? json_integer(lane->departure->left_ms)
                                                : json_null());
    json_object_set_new(json, "periods", periods);
    return json;
}

json_t *timeline_to_json(const struct group *group)
{
    const struct departure *departure;
    json_t *lanes = json_array();

    DL_FOREACH (group->history != NULL ? group->history->departures : NULL, departure)
        json_array_append_new(lanes, lane_to_json(departure->lane));
    FOR_EACH_MEMBER (member, group) {
        if (member->lane != NULL)
            json_array_append_new(lanes, lane_to_json(member->lane));
    }
    return json_pack("{sI so}", "now_ms", (json_int_t)group->groups->env->clock->now_ms, "lanes",
                     lanes);
}
