#include "broker/api/handlers.h"
#include "broker/txn/endings.h"

struct named_partition {
    struct bytes topic;
    int32_t index;
};

static void collect(void *partitions, struct bytes topic, int32_t index)
{
    const struct named_partition partition = {topic, index};
    buffer_append(partitions, &partition, sizeof partition);
}

static int compare_partitions(const void *left, const void *right)
{
    const struct named_partition *a = left;
    const struct named_partition *b = right;
    int order = bytes_compare(a->topic, b->topic);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

static struct describe_transactions_response_topic_array list_topics(const struct txn *txn,
                                                                     struct arena *arena)
{
    struct buffer collected = {0};
    FOR_EACH_PARTICIPANT (participant, txn)
        collect(&collected, participant_topic(participant), participant->index);
    endings_visit_pending(txn, collect, &collected);
    struct named_partition *partitions = (struct named_partition *)collected.data;
    size_t count = collected.size / sizeof *partitions;
    if (count > 1)
        qsort(partitions, count, sizeof *partitions, compare_partitions);

    struct describe_transactions_response_topic_array topics = {0};
    struct describe_transactions_response_topic *topic = NULL;
    for (size_t i = 0; i < count; i++) {
        if (topic == NULL || !bytes_equal(topic->topic, partitions[i].topic)) {
            topic = describe_transactions_response_topic_add(arena, &topics);
            topic->topic = partitions[i].topic;
        }
        int32_array_add(arena, &topic->partitions, partitions[i].index);
    }
    buffer_free(&collected);
    return topics;
}

static enum kafka_error describe(struct call *call,
                                 struct describe_transactions_response_transaction *result)
{
    struct broker *broker = call->broker;
    struct bytes id = result->transactional_id;
    if (id.size == 0)
        return KAFKA_INVALID_REQUEST;
    if (!call_has_room(call))
        return KAFKA_POLICY_VIOLATION;
    struct resolved_txn found = resolve_txn(call, ACL_DESCRIBE, id);
    const struct txn *txn = found.txn;
    if (txn == NULL)
        return found.error != KAFKA_NONE ? found.error : KAFKA_TRANSACTIONAL_ID_NOT_FOUND;

    const struct txn_record *record = &txn->record;
    result->transaction_state = bytes_of(txn_state_name(txn));
    result->transaction_timeout_ms = record->timeout_ms;
    result->transaction_start_time_ms =
        record->started_ms < 0 ? -1 : record->started_ms - broker->env.clock->skipped_ms;
    result->producer_id = record->producer_id;
    result->producer_epoch = record->producer_epoch;
    result->topics = list_topics(txn, call->exchange.arena);
    return KAFKA_NONE;
}

static void answer(struct call *call, const struct describe_transactions_request *request,
                   struct describe_transactions_response *response, enum kafka_error refusal)
{
    FOR_EACH (id, request->transactional_ids) {
        struct describe_transactions_response_transaction *result =
            describe_transactions_response_transaction_add(call->exchange.arena,
                                                           &response->transaction_states);
        result->transactional_id = *id;
        result->error_code = refusal != KAFKA_NONE ? refusal : describe(call, result);
    }
}

enum reply handle_describe_transactions(struct call *call,
                                        const struct describe_transactions_request *request,
                                        struct describe_transactions_response *response)
{
    answer(call, request, response, KAFKA_NONE);
    return REPLY_NOW;
}

void refuse_describe_transactions(struct call *call,
                                  const struct describe_transactions_request *request,
                                  struct describe_transactions_response *response,
                                  enum kafka_error error)
{
    answer(call, request, response, error);
}
