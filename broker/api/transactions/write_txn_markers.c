/* Kafka's coordinators send this to its leaders. Here only admin clients do, to abort a transaction
 * that is hanging. */
#include "broker/api/handlers.h"
#include "broker/cluster/contents.h"
#include "broker/group/offsets/offsets.h"

struct write {
    struct write_waiter waiter;
    struct writes *writes;
    int16_t *error_code;
    struct write *next;
};

/* In the exchange's arena. */
struct writes {
    struct exchange *exchange;
    struct write *list;
    size_t pending;
};

static void settled(struct write_waiter *waiter, enum kafka_error error)
{
    struct write *write = CONTAINER_OF(waiter, struct write, waiter);
    *write->error_code = error;
    if (--write->writes->pending == 0)
        exchange_finish(write->writes->exchange);
}

static void hurry(struct exchange *exchange)
{
    struct writes *writes = exchange->holder;
    struct write *write;
    LL_FOREACH (writes->list, write)
        write_waiter_cancel(&write->waiter);
    exchange_finish(exchange);
}

static enum kafka_error end_offsets(struct broker *broker, const struct marker *marker)
{
    offsets_stage_transaction_end(broker->groups, marker->producer_id, marker->committed);
    return store_commit(broker->env.store) ? KAFKA_NONE : KAFKA_KAFKA_STORAGE_ERROR;
}

static enum kafka_error start_write(struct call *call, struct resolved_partition found,
                                    const struct write_txn_markers_request_marker *request,
                                    int16_t *error_code)
{
    int32_t node_id = call->endpoint->node_id;
    struct partition *partition = found.partition;
    if (partition == NULL)
        return found.error;
    if (partition_check_replica(partition, node_id, NO_EPOCH) != KAFKA_NONE)
        return KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
    enum kafka_error error = partition_check_leader(partition, node_id, NO_EPOCH);
    if (error != KAFKA_NONE)
        return error;

    const struct marker marker = {request->producer_id, request->producer_epoch,
                                  request->coordinator_epoch, request->transaction_result};
    if (partition->topic == call->broker->cluster->internal_topics[GROUP_COORDINATOR])
        return end_offsets(call->broker, &marker);
    if (partition->topic->is_internal)
        return KAFKA_INVALID_TOPIC_EXCEPTION;

    struct writes *writes = call->exchange.holder;
    struct write *write = arena_alloc(call->exchange.arena, sizeof *write);
    *write = (struct write){.waiter.wake = settled, .writes = writes, .error_code = error_code};
    error = partition_append_marker(partition, &marker, request->transaction_version >= 2,
                                    &write->waiter);
    if (error == KAFKA_NONE) {
        LL_PREPEND(writes->list, write);
        writes->pending++;
    }
    return error;
}

enum reply handle_write_txn_markers(struct call *call,
                                    const struct write_txn_markers_request *request,
                                    struct write_txn_markers_response *response)
{
    struct writes *writes = arena_alloc(call->exchange.arena, sizeof *writes);
    *writes = (struct writes){.exchange = &call->exchange};
    call->exchange.holder = writes;

    refuse_write_txn_markers(call, request, response, KAFKA_NONE);
    for (int32_t i = 0; i < request->markers.count; i++) {
        FOR_EACH (topic, response->markers.items[i].topics) {
            struct resolved_topic known = resolve_topic(call, ACL_CLUSTER_ACTION, topic->name);
            FOR_EACH (result, topic->partitions) {
                result->error_code =
                    start_write(call, resolve_partition(call, known, result->partition_index),
                                &request->markers.items[i], &result->error_code);
            }
        }
    }
    if (writes->pending == 0)
        return REPLY_NOW;
    call->exchange.hurry = hurry;
    return REPLY_PARKED;
}

void refuse_write_txn_markers(struct call *call, const struct write_txn_markers_request *request,
                              struct write_txn_markers_response *response, enum kafka_error error)
{
    struct arena *arena = call->exchange.arena;
    FOR_EACH (marker, request->markers) {
        struct write_txn_markers_response_marker *result =
            write_txn_markers_response_marker_add(arena, &response->markers);
        result->producer_id = marker->producer_id;
        FOR_EACH (topic, marker->topics) {
            struct write_txn_markers_response_topic *echo =
                write_txn_markers_response_topic_add(arena, &result->topics);
            echo->name = topic->name;
            FOR_EACH (index, topic->partition_indexes) {
                *write_txn_markers_response_partition_add(arena, &echo->partitions) =
                    (struct write_txn_markers_response_partition){*index, error};
            }
        }
    }
}
