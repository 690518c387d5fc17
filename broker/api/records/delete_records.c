#include "broker/api/handlers.h"
#include "broker/cluster/contents.h"

constexpr int UP_TO_HIGH_WATERMARK = -1;

static enum kafka_error delete_before(const struct call *call, struct partition *partition,
                                      int64_t offset)
{
    if (partition->topic->is_internal)
        return KAFKA_INVALID_TOPIC_EXCEPTION;
    if (partition->leader != call->endpoint->node_id)
        return KAFKA_NOT_LEADER_OR_FOLLOWER;
    if (partition->topic->config.cleanup_policy == CLEANUP_COMPACT)
        return KAFKA_POLICY_VIOLATION;
    if (offset == UP_TO_HIGH_WATERMARK)
        offset = partition->high_watermark;
    if (offset < 0 || offset > partition->high_watermark)
        return KAFKA_OFFSET_OUT_OF_RANGE;
    return partition_delete_before(partition, offset) == 0 ? KAFKA_NONE : KAFKA_KAFKA_STORAGE_ERROR;
}

static void answer(struct call *call, const struct delete_records_request *request,
                   struct delete_records_response *response, enum kafka_error refusal)
{
    struct arena *arena = call->exchange.arena;
    FOR_EACH (topic, request->topics) {
        struct delete_records_response_topic *trimmed =
            delete_records_response_topic_add(arena, &response->topics);
        trimmed->name = topic->name;
        struct resolved_topic resolved = resolve_topic(call, ACL_DELETE, topic->name);
        FOR_EACH (asked, topic->partitions) {
            struct resolved_partition found =
                resolve_partition(call, resolved, asked->partition_index);
            enum kafka_error error = refusal != KAFKA_NONE ? refusal : found.error;
            if (error == KAFKA_NONE)
                error = delete_before(call, found.partition, asked->offset);
            *delete_records_response_partition_add(arena, &trimmed->partitions) =
                (struct delete_records_response_partition){
                    .partition_index = asked->partition_index,
                    .low_watermark = error == KAFKA_NONE ? found.partition->log_start_offset : -1,
                    .error_code = error};
        }
    }
}

enum reply handle_delete_records(struct call *call, const struct delete_records_request *request,
                                 struct delete_records_response *response)
{
    answer(call, request, response, KAFKA_NONE);
    return REPLY_NOW;
}

void refuse_delete_records(struct call *call, const struct delete_records_request *request,
                           struct delete_records_response *response, enum kafka_error error)
{
    answer(call, request, response, error);
}
