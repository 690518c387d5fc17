#include "broker/api/handlers.h"
#include "broker/group/lag.h"
#include "broker/group/offsets/offsets.h"

constexpr int FIRST_GROUP_ERROR_VERSION = 2;
constexpr int FIRST_BATCHED_VERSION = 8;
constexpr int FIRST_TOPIC_ID_VERSION = 10;

static struct offset_fetch_response_partition no_offset(int32_t index, enum kafka_error error)
{
    return (struct offset_fetch_response_partition){index, -1, -1, BYTES(""), error};
}

static struct offset_fetch_response_partition read_offset(const struct topic_offsets *offsets,
                                                          int32_t index, bool require_stable)
{
    const struct stored_offset *stored = offsets_find(offsets, index);

    if (require_stable && offsets_are_pending(offsets, index))
        return no_offset(index, KAFKA_UNSTABLE_OFFSET_COMMIT);
    if (stored == NULL)
        return no_offset(index, KAFKA_NONE);
    return (struct offset_fetch_response_partition){index, stored->offset, stored->leader_epoch,
                                                    stored_offset_record(stored).metadata};
}

static struct offset_fetch_response_topic *add_topic(struct arena *arena,
                                                     struct offset_fetch_response_group *answer,
                                                     struct bytes name, struct uuid id,
                                                     int32_t count)
{
    struct offset_fetch_response_topic *topic =
        offset_fetch_response_topic_add(arena, &answer->topics);

    topic->name = name;
    topic->topic_id = id;
    ARRAY_RESERVE(arena, &topic->partitions, count);
    return topic;
}

static void refuse_topic(struct arena *arena, const struct offset_fetch_request_topic *asked,
                         struct offset_fetch_response_group *answer, enum kafka_error error)
{
    struct offset_fetch_response_topic *topic =
        add_topic(arena, answer, asked->name, asked->topic_id, asked->partition_indexes.count);

    FOR_EACH (index, asked->partition_indexes)
        *offset_fetch_response_partition_add(arena, &topic->partitions) = no_offset(*index, error);
}

static void read_topic(struct call *call, const struct group *group, struct resolved_topic found,
                       const struct offset_fetch_request_topic *asked, bool require_stable,
                       struct offset_fetch_response_group *answer)
{
    struct arena *arena = call->exchange.arena;
    const struct topic_offsets *offsets = offsets_find_topic(group, found.name);
    struct offset_fetch_response_topic *topic =
        add_topic(arena, answer, asked->name, asked->topic_id, asked->partition_indexes.count);

    FOR_EACH (index, asked->partition_indexes) {
        struct resolved_partition of = resolve_partition(call, found, *index);
        bool is_refused = of.partition == NULL && !of.is_missing;
        struct offset_fetch_response_partition read =
            is_refused ? no_offset(*index, of.error) : read_offset(offsets, *index, require_stable);
        *offset_fetch_response_partition_add(arena, &topic->partitions) = read;
        if (read.committed_offset < 0 && group != NULL && !is_refused)
            lag_note_missing_offset(call->broker->lag_tracker, group, &call->exchange, found.name,
                                    *index);
    }
}

/* Unknown ids come last. An unknown name only has no offsets. */
static void read_listed(struct call *call, const struct group *group,
                        struct offset_fetch_request_topic_array topics, bool require_stable,
                        struct offset_fetch_response_group *answer)
{
    bool uses_ids = call->exchange.version >= FIRST_TOPIC_ID_VERSION;

    FOR_EACH (asked, topics) {
        struct resolved_topic found =
            resolve_topic_as(call, ACL_DESCRIBE, uses_ids, asked->name, asked->topic_id);
        if (!uses_ids || !found.is_missing)
            read_topic(call, group, found, asked, require_stable, answer);
    }
    FOR_EACH (asked, topics) {
        if (uses_ids && resolve_topic_id(call, ACL_DESCRIBE, asked->topic_id).is_missing)
            refuse_topic(call->exchange.arena, asked, answer, KAFKA_UNKNOWN_TOPIC_ID);
    }
}

static void read_all(struct call *call, const struct group *group, bool require_stable,
                     struct offset_fetch_response_group *answer)
{
    struct arena *arena = call->exchange.arena;

    FOR_EACH_TOPIC_OFFSETS (offsets, group) {
        const struct topic *known = resolve_topic(call, ACL_DESCRIBE, offsets->name).topic;
        if (known == NULL || offsets->committed.count == 0)
            continue;
        struct offset_fetch_response_topic *topic =
            add_topic(arena, answer, known->name, known->id, (int32_t)offsets->committed.count);
        FOR_EACH_OFFSET (stored, &offsets->committed)
            *offset_fetch_response_partition_add(arena, &topic->partitions) =
                read_offset(offsets, stored->partition, require_stable);
    }
}

static void refuse_group(struct call *call, const struct offset_fetch_request_group *asked,
                         struct offset_fetch_response_group *answer, enum kafka_error error)
{
    answer->error_code = error;
    if (call->exchange.version >= FIRST_GROUP_ERROR_VERSION)
        return;
    FOR_EACH (topic, asked->topics)
        refuse_topic(call->exchange.arena, topic, answer, error);
}

static enum kafka_error check_reader(const struct group *group,
                                     const struct offset_fetch_request_group *asked)
{
    const struct offset_rules *rules = group->type->offset_rules;

    if (rules == NULL)
        return KAFKA_GROUP_ID_NOT_FOUND;
    return rules->check_fetch != NULL
               ? rules->check_fetch(group, asked->member_id, asked->member_epoch)
               : KAFKA_NONE;
}

static void read_group(struct call *call, const struct offset_fetch_request_group *asked,
                       bool require_stable, struct offset_fetch_response_group *answer)
{
    struct resolved_group found = resolve_group(call, ACL_DESCRIBE, asked->group_id);
    const struct group *group = found.group;
    enum kafka_error error = call_has_room(call) ? found.error : KAFKA_POLICY_VIOLATION;

    if (error == KAFKA_NONE && group != NULL)
        error = check_reader(group, asked);
    if (error != KAFKA_NONE)
        refuse_group(call, asked, answer, error);
    else if (asked->topics.count != NULL_ARRAY)
        read_listed(call, group, asked->topics, require_stable, answer);
    else if (group != NULL)
        read_all(call, group, require_stable, answer);
}

/* Reads each group, unless there is an error to give for all. */
static void answer_groups(struct call *call, const struct offset_fetch_request *request,
                          struct offset_fetch_response *response, enum kafka_error error)
{
    struct offset_fetch_request_group only = {request->group_id, NULL_BYTES, -1, request->topics};
    bool is_batched = call->exchange.version >= FIRST_BATCHED_VERSION;
    struct offset_fetch_request_group_array groups =
        is_batched ? request->groups : (struct offset_fetch_request_group_array){&only, 1};

    FOR_EACH (asked, groups) {
        struct offset_fetch_response_group *answer =
            offset_fetch_response_group_add(call->exchange.arena, &response->groups);
        answer->group_id = asked->group_id;
        if (error == KAFKA_NONE)
            read_group(call, asked, request->require_stable, answer);
        else
            refuse_group(call, asked, answer, error);
    }
    if (!is_batched) {
        response->topics = response->groups.items[0].topics;
        response->error_code = response->groups.items[0].error_code;
    }
}

enum reply handle_offset_fetch(struct call *call, const struct offset_fetch_request *request,
                               struct offset_fetch_response *response)
{
    answer_groups(call, request, response, KAFKA_NONE);
    return REPLY_NOW;
}

void refuse_offset_fetch(struct call *call, const struct offset_fetch_request *request,
                         struct offset_fetch_response *response, enum kafka_error error)
{
    answer_groups(call, request, response, error);
}
