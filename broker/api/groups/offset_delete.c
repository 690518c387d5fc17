#include "broker/api/handlers.h"
#include "broker/group/offsets/offsets.h"

static bool is_unknown(const void *item)
{
    return ((const struct offset_delete_response_partition *)item)->error_code ==
           KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
}

static bool starts_with_unknown(const void *item)
{
    const struct offset_delete_response_topic *topic = item;
    return topic->partitions.count == 0 || is_unknown(topic->partitions.items);
}

static enum kafka_error check_group(const struct group *group)
{
    if (group == NULL || group->type->offset_rules == NULL)
        return KAFKA_GROUP_ID_NOT_FOUND;
    /* Only the subscriptions of consumers can be read, to tell which topics are in use. */
    const struct group_summary summary = group_summarize(group);
    return summary.is_empty || bytes_equal(summary.protocol_type, BYTES("consumer"))
               ? KAFKA_NONE
               : KAFKA_NON_EMPTY_GROUP;
}

static void stage_topic(struct call *call, const struct group *group,
                        const struct offset_delete_request_topic *asked,
                        struct offset_delete_response *response)
{
    struct arena *arena = call->exchange.arena;
    struct resolved_topic topic = resolve_topic(call, ACL_READ, asked->name);
    bool is_subscribed = group->type->subscribes_to(group, asked->name);

    if (topic.topic != NULL && asked->partitions.count == 0)
        return;
    struct offset_delete_response_topic *answer =
        offset_delete_response_topic_add(arena, &response->topics);
    answer->name = asked->name;
    FOR_EACH (each, asked->partitions) {
        struct offset_delete_response_partition *partition =
            offset_delete_response_partition_add(arena, &answer->partitions);
        partition->partition_index = each->partition_index;
        partition->error_code = resolve_partition(call, topic, each->partition_index).error;
        if (partition->error_code != KAFKA_NONE)
            continue;
        if (is_subscribed)
            partition->error_code = KAFKA_GROUP_SUBSCRIBED_TO_TOPIC;
        else
            offsets_stage_removal(offsets_find_topic(group, asked->name), each->partition_index);
    }
    MOVE_TO_FRONT(arena, &answer->partitions, is_unknown);
}

static enum kafka_error delete_offsets(struct call *call,
                                       const struct offset_delete_request *request,
                                       struct offset_delete_response *response)
{
    struct resolved_group found = resolve_named_group(call, ACL_DELETE, request->group_id);
    enum kafka_error error = found.error != KAFKA_NONE ? found.error : check_group(found.group);

    if (error != KAFKA_NONE)
        return error;
    FOR_EACH (topic, request->topics)
        stage_topic(call, found.group, topic, response);
    MOVE_TO_FRONT(call->exchange.arena, &response->topics, starts_with_unknown);
    return store_commit(call->broker->env.store) ? KAFKA_NONE : KAFKA_COORDINATOR_NOT_AVAILABLE;
}

enum reply handle_offset_delete(struct call *call, const struct offset_delete_request *request,
                                struct offset_delete_response *response)
{
    enum kafka_error error = delete_offsets(call, request, response);

    if (error != KAFKA_NONE)
        refuse_offset_delete(call, request, response, error);
    return REPLY_NOW;
}

void refuse_offset_delete(struct call *call, const struct offset_delete_request *request,
                          struct offset_delete_response *response, enum kafka_error error)
{
    response->error_code = error;
    response->topics.count = 0;
}
