#include "broker/api/handlers.h"
#include "broker/cluster/epochs.h"

static enum kafka_error find_end(struct call *call, struct bytes topic,
                                 const struct offset_for_leader_epoch_request_partition *asked,
                                 struct offset_for_leader_epoch_response_partition *result)
{
    struct resolved_partition found =
        resolve_partition(call, resolve_topic(call, ACL_DESCRIBE, topic), asked->partition);
    const struct partition *partition = found.partition;
    if (partition == NULL)
        return found.error;
    enum kafka_error error =
        partition_check_leader(partition, call->endpoint->node_id, asked->current_leader_epoch);
    if (error != KAFKA_NONE)
        return error;
    struct epoch_end end = partition_epoch_end(partition, asked->leader_epoch);
    result->leader_epoch = end.epoch;
    result->end_offset = end.end_offset;
    return KAFKA_NONE;
}

static void answer(struct call *call, const struct offset_for_leader_epoch_request *request,
                   struct offset_for_leader_epoch_response *response, enum kafka_error refusal)
{
    struct arena *arena = call->exchange.arena;
    FOR_EACH (topic, request->topics) {
        struct offset_for_leader_epoch_response_topic *ends =
            offset_for_leader_epoch_response_topic_add(arena, &response->topics);
        ends->topic = topic->topic;
        FOR_EACH (asked, topic->partitions) {
            struct offset_for_leader_epoch_response_partition *result =
                offset_for_leader_epoch_response_partition_add(arena, &ends->partitions);
            result->partition = asked->partition;
            result->error_code =
                refusal != KAFKA_NONE ? refusal : find_end(call, topic->topic, asked, result);
        }
    }
}

enum reply handle_offset_for_leader_epoch(struct call *call,
                                          const struct offset_for_leader_epoch_request *request,
                                          struct offset_for_leader_epoch_response *response)
{
    answer(call, request, response, KAFKA_NONE);
    return REPLY_NOW;
}

void refuse_offset_for_leader_epoch(struct call *call,
                                    const struct offset_for_leader_epoch_request *request,
                                    struct offset_for_leader_epoch_response *response,
                                    enum kafka_error error)
{
    answer(call, request, response, error);
}
