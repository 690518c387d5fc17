#include "broker/api/handlers.h"

constexpr int FIRST_VERSION_FOR_BROKERS = 4;

/* The request's partitions in order, each with its place in the response. */
struct listed {
    struct partition **partitions;
    int16_t **error_codes;
    size_t count;
    bool has_bad_partition;
};

static enum kafka_error check_partition(const struct call *call, struct bytes topic,
                                        struct resolved_partition found)
{
    enum coordinator_kind kind;
    if (call->exchange.version < FIRST_VERSION_FOR_BROKERS &&
        cluster_is_internal_name(topic, &kind))
        return KAFKA_TOPIC_AUTHORIZATION_FAILED;
    return found.error;
}

static struct listed list_partitions(struct call *call,
                                     struct add_partitions_to_txn_request_topic_array topics,
                                     struct add_partitions_to_txn_response_topic_array *results)
{
    struct arena *arena = call->exchange.arena;
    size_t total = 0;
    FOR_EACH (topic, topics)
        total += (size_t)topic->partitions.count;
    struct listed listed = {.partitions = arena_calloc(arena, total, sizeof *listed.partitions),
                            .error_codes = arena_calloc(arena, total, sizeof *listed.error_codes)};

    FOR_EACH (topic, topics) {
        struct resolved_topic known = resolve_topic(call, ACL_WRITE, topic->name);
        struct add_partitions_to_txn_response_topic *result =
            add_partitions_to_txn_response_topic_add(arena, results);
        result->name = topic->name;
        ARRAY_RESERVE(arena, &result->results_by_partition, topic->partitions.count);
        FOR_EACH (index, topic->partitions) {
            struct resolved_partition found = resolve_partition(call, known, *index);
            struct add_partitions_to_txn_response_partition *entry =
                add_partitions_to_txn_response_partition_add(arena, &result->results_by_partition);
            entry->partition_index = *index;
            entry->partition_error_code = check_partition(call, topic->name, found);
            listed.has_bad_partition |= entry->partition_error_code != KAFKA_NONE;
            listed.partitions[listed.count] = found.partition;
            listed.error_codes[listed.count++] = &entry->partition_error_code;
        }
    }
    return listed;
}

static void add_partitions(struct call *call,
                           const struct add_partitions_to_txn_request_transaction *request,
                           struct add_partitions_to_txn_response_topic_array *results)
{
    const struct listed listed = list_partitions(call, request->topics, results);
    struct resolved_producer producer = resolve_producer(
        call, ACL_WRITE, request->transactional_id, request->producer_id, request->producer_epoch);
    struct txn *txn = NULL;
    enum kafka_error error = producer.error;
    if (error == KAFKA_NONE)
        error = listed.has_bad_partition ? KAFKA_OPERATION_NOT_ATTEMPTED
                                         : txns_claim(call->broker->txns, &producer.caller, &txn);
    if (error == KAFKA_NONE && !request->verify_only)
        error = txn_add(txn, listed.partitions, listed.count);

    for (size_t i = 0; i < listed.count; i++) {
        int16_t *code = listed.error_codes[i];
        if (error == KAFKA_NONE && !txn_includes(txn, listed.partitions[i]))
            *code = KAFKA_TRANSACTION_ABORTABLE;
        else if (*code == KAFKA_NONE)
            *code = call_fencing_since(call, 2, error);
    }
}

enum reply handle_add_partitions_to_txn(struct call *call,
                                        const struct add_partitions_to_txn_request *request,
                                        struct add_partitions_to_txn_response *response)
{
    if (call->exchange.version < FIRST_VERSION_FOR_BROKERS) {
        const struct add_partitions_to_txn_request_transaction only = {
            .transactional_id = request->v3_and_below_transactional_id,
            .producer_id = request->v3_and_below_producer_id,
            .producer_epoch = request->v3_and_below_producer_epoch,
            .topics = request->v3_and_below_topics,
        };
        add_partitions(call, &only, &response->results_by_topic_v3_and_below);
    }
    FOR_EACH (transaction, request->transactions) {
        struct add_partitions_to_txn_response_transaction *result =
            add_partitions_to_txn_response_transaction_add(call->exchange.arena,
                                                           &response->results_by_transaction);
        result->transactional_id = transaction->transactional_id;
        add_partitions(call, transaction, &result->topic_results);
    }
    return REPLY_NOW;
}

void refuse_add_partitions_to_txn(struct call *call,
                                  const struct add_partitions_to_txn_request *request,
                                  struct add_partitions_to_txn_response *response,
                                  enum kafka_error error)
{
    response->error_code = error;
    const struct listed listed = list_partitions(call, request->v3_and_below_topics,
                                                 &response->results_by_topic_v3_and_below);
    for (size_t i = 0; i < listed.count; i++)
        *listed.error_codes[i] = error;
}
