#include "broker/api/handlers.h"
#include "broker/base/topic_name.h"
#include "broker/cluster/contents.h"

static enum kafka_error describe(struct call *call, struct resolved_partition found,
                                 struct describe_producers_response_producer_array *list)
{
    struct partition *partition = found.partition;
    if (partition == NULL)
        return found.error;
    enum kafka_error error = partition_check_replica(partition, call->endpoint->node_id, NO_EPOCH);
    if (error != KAFKA_NONE || partition->contents == NULL)
        return error;
    if (!call_has_room(call))
        return KAFKA_POLICY_VIOLATION;

    const struct producers *producers = &partition_open(partition)->producers;
    const struct producer *producer = NULL;
    while ((producer = producers_next(producers, producer)) != NULL)
        *describe_producers_response_producer_add(call->exchange.arena, list) =
            (struct describe_producers_response_producer){
                .producer_id = producer->id,
                .producer_epoch = producer->epoch,
                .last_sequence = producer_last_sequence(producer),
                .last_timestamp = producer->last_timestamp,
                .coordinator_epoch = producer->coordinator_epoch,
                .current_txn_start_offset = producer->open_offset};
    return KAFKA_NONE;
}

static void answer(struct call *call, const struct describe_producers_request *request,
                   struct describe_producers_response *response, enum kafka_error refusal)
{
    struct arena *arena = call->exchange.arena;
    FOR_EACH (asked, request->topics) {
        struct resolved_topic topic = resolve_topic(call, ACL_READ, asked->name);
        struct describe_producers_response_topic *described =
            describe_producers_response_topic_add(arena, &response->topics);
        described->name = asked->name;
        struct problem problem;
        enum kafka_error error = refusal;
        if (error == KAFKA_NONE && !topic_name_check(asked->name, &problem))
            error = KAFKA_INVALID_TOPIC_EXCEPTION;
        FOR_EACH (index, asked->partition_indexes) {
            struct describe_producers_response_partition *result =
                describe_producers_response_partition_add(arena, &described->partitions);
            result->partition_index = *index;
            result->error_code = error != KAFKA_NONE
                                     ? error
                                     : describe(call, resolve_partition(call, topic, *index),
                                                &result->active_producers);
        }
    }
}

enum reply handle_describe_producers(struct call *call,
                                     const struct describe_producers_request *request,
                                     struct describe_producers_response *response)
{
    answer(call, request, response, KAFKA_NONE);
    return REPLY_NOW;
}

void refuse_describe_producers(struct call *call, const struct describe_producers_request *request,
                               struct describe_producers_response *response, enum kafka_error error)
{
    answer(call, request, response, error);
}
