#include "broker/api/records/leader_hints.h"
#include "broker/api/records/produce_batch.h"
#include "broker/cluster/cluster.h"
#include "protocol/records/record.h"

constexpr int FIRST_VERSION_WITH_TOPIC_IDS = 13;

/* These two live in the call's arena. */
struct produce {
    struct call *call;
    struct leader_hints hints;
    struct pending_write *writes;
    int32_t unsettled;
    bool has_failed;
    bool is_held_back; /* By a lagging replica, rather than by a sync alone. */
    struct timer timeout;
    size_t expansion;
};

struct pending_write {
    struct write_waiter waiter;
    struct produce *produce;
    struct produce_response_partition *result;
    struct uuid topic_id;
    bool is_held_back;
    struct pending_write *next;
};

static void point_at_leader(struct produce *produce, const struct partition *partition,
                            struct produce_response_partition *result)
{
    if (result->error_code != KAFKA_NOT_LEADER_OR_FOLLOWER || partition == NULL)
        return;
    result->current_leader.leader_id = partition->leader;
    result->current_leader.leader_epoch = partition->leader_epoch;
    leader_hints_add(&produce->hints, partition);
}

static void complete(struct produce *produce)
{
    struct call *call = produce->call;
    struct produce_response *response = call->exchange.response;
    struct leader_hint hint;
    while (leader_hints_next(&produce->hints, call, &hint))
        *produce_response_node_add(call->exchange.arena, &response->node_endpoints) =
            (struct produce_response_node){.node_id = hint.node_id,
                                           .host = hint.address.host,
                                           .port = hint.address.port,
                                           .rack = hint.rack};
    call->journal_position = MAX(call->journal_position, call->broker->cluster->journal_position);
}

static void count_settled(struct produce *produce, int32_t count)
{
    produce->unsettled -= count;
    if (produce->unsettled > 0)
        return;
    timer_stop(produce->call->broker->env.clock, &produce->timeout);
    complete(produce);
    exchange_finish(&produce->call->exchange);
}

static void settle(struct write_waiter *waiter, enum kafka_error error)
{
    struct pending_write *write = CONTAINER_OF(waiter, struct pending_write, waiter);
    if (error != KAFKA_NONE) {
        struct call *call = write->produce->call;
        struct resolved_topic topic = resolve_topic_id(call, ACL_WRITE, write->topic_id);
        write->result->error_code = error;
        point_at_leader(write->produce,
                        resolve_partition(call, topic, write->result->index).partition,
                        write->result);
    }
    count_settled(write->produce, 1);
}

/* The timeout is for replicas: a write that awaits only its sync goes on waiting. */
static void time_out(struct timer *timer)
{
    struct produce *produce = CONTAINER_OF(timer, struct produce, timeout);
    int32_t count = 0;
    for (struct pending_write *write = produce->writes; write != NULL; write = write->next) {
        if (!write->is_held_back || write->waiter.list == NULL)
            continue;
        write_waiter_cancel(&write->waiter);
        write->result->error_code = KAFKA_REQUEST_TIMED_OUT;
        count++;
    }
    count_settled(produce, count);
}

static void await_write(struct produce *produce, struct partition *partition, int64_t end_offset,
                        bool on_replicas, struct produce_response_partition *result)
{
    struct pending_write *write = arena_alloc(produce->call->exchange.arena, sizeof *write);
    *write =
        (struct pending_write){.waiter.wake = settle,
                               .produce = produce,
                               .result = result,
                               .topic_id = partition->topic->id,
                               .is_held_back = on_replicas && partition_is_held_back(partition),
                               .next = produce->writes};
    produce->writes = write;
    produce->unsettled++;
    produce->is_held_back |= write->is_held_back;
    partition_await(partition, &write->waiter, end_offset, on_replicas);
}

/* With room for all its partitions, so that they keep their addresses. */
static struct produce_response_topic *add_topic(struct arena *arena,
                                                const struct produce_request_topic *data,
                                                struct produce_response *response)
{
    struct produce_response_topic *answer = produce_response_topic_add(arena, &response->responses);
    answer->name = arena_copy(arena, data->name);
    answer->topic_id = data->topic_id;
    ARRAY_RESERVE(arena, &answer->partition_responses, data->partition_data.count);
    return answer;
}

static struct produce_response_partition *
add_result(struct arena *arena, struct produce_response_topic *answer, int32_t index)
{
    struct produce_response_partition *result =
        produce_response_partition_add(arena, &answer->partition_responses);
    result->index = index;
    result->base_offset = -1;
    return result;
}

static void produce_topic(struct produce *produce, const struct produce_request *request,
                          const struct produce_request_topic *data)
{
    struct call *call = produce->call;
    struct arena *arena = call->exchange.arena;
    bool has_id = call->exchange.version >= FIRST_VERSION_WITH_TOPIC_IDS;
    struct resolved_topic topic =
        resolve_topic_as(call, ACL_WRITE, has_id, data->name, data->topic_id);
    struct produce_response_topic *answer = add_topic(arena, data, call->exchange.response);
    FOR_EACH (sent, data->partition_data) {
        struct produce_response_partition *result = add_result(arena, answer, sent->index);
        struct resolved_partition found = resolve_partition(call, topic, sent->index);
        struct partition *partition = found.partition;
        int64_t end_offset = -1;
        if (partition != NULL)
            end_offset = produce_batch(call, request, partition, sent->records.bytes,
                                       &produce->expansion, result);
        else
            result->error_code = found.error;
        if (end_offset < 0) {
            produce->has_failed = true;
            point_at_leader(produce, partition, result);
        } else if (request->acks != 0 &&
                   !partition_has_settled(partition, end_offset, request->acks == -1)) {
            await_write(produce, partition, end_offset, request->acks == -1, result);
        }
    }
}

/* A request's transactional batches need a transactional id, and must share one producer. */
static enum kafka_error check_transactional_batches(struct call *call,
                                                    const struct produce_request *request)
{
    struct batch_header first = {.producer_id = NO_PRODUCER_ID};
    FOR_EACH (data, request->topic_data) {
        FOR_EACH (sent, data->partition_data) {
            if (sent->records.bytes.size < BATCH_HEADER_SIZE)
                continue;
            struct batch_header header = batch_header_load(sent->records.bytes.data);
            if (header.magic != BATCH_MAGIC || !batch_has(&header, BATCH_TRANSACTIONAL))
                continue;
            if (bytes_is_null(request->transactional_id))
                return KAFKA_TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
            if (first.producer_id == NO_PRODUCER_ID)
                first = header;
            else if (header.producer_id != first.producer_id ||
                     header.producer_epoch != first.producer_epoch)
                return KAFKA_INVALID_PRODUCER_ID_MAPPING;
        }
    }
    return first.producer_id == NO_PRODUCER_ID
               ? KAFKA_NONE
               : resolve_name(call, ACL_WRITE, ACL_TRANSACTIONAL_ID, request->transactional_id);
}

enum reply handle_produce(struct call *call, const struct produce_request *request,
                          struct produce_response *response)
{
    struct produce *produce = arena_alloc(call->exchange.arena, sizeof *produce);
    *produce =
        (struct produce){.call = call, .hints = leader_hints_new(call), .timeout.fire = time_out};
    enum kafka_error error = check_transactional_batches(call, request);
    if (error != KAFKA_NONE) {
        refuse_produce(call, request, response, error);
        produce->has_failed = true;
    } else {
        FOR_EACH (data, request->topic_data)
            produce_topic(produce, request, data);
    }

    call->ends_turn = produce->expansion > UNPACKED_BYTES_PER_TURN;
    if (request->acks == 0) {
        call->close_reason = produce->has_failed ? "a Produce request with acks=0 failed" : NULL;
        return produce->has_failed ? REPLY_CLOSE : REPLY_NONE;
    }
    if (produce->unsettled == 0) {
        complete(produce);
        return REPLY_NOW;
    }
    if (!produce->is_held_back)
        return REPLY_DEFERRED;
    timer_start(call->broker->env.clock, &produce->timeout, REAL_TIME, MAX(request->timeout_ms, 0));
    return REPLY_PARKED;
}

void refuse_produce(struct call *call, const struct produce_request *request,
                    struct produce_response *response, enum kafka_error error)
{
    FOR_EACH (data, request->topic_data) {
        struct produce_response_topic *answer = add_topic(call->exchange.arena, data, response);
        FOR_EACH (sent, data->partition_data)
            add_result(call->exchange.arena, answer, sent->index)->error_code = error;
    }
}
