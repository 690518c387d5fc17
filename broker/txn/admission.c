#include "broker/txn/admission.h"

#include "broker/cluster/contents.h"
#include "broker/txn/coordinator.h"

constexpr int FIRST_PRODUCE_WITH_ABORTABLE = 11;
constexpr int FIRST_PRODUCE_THAT_ADDS = 12;

#define UNVERIFIED(cause)                                                                          \
    BYTES("Unable to verify the partition has been added to the transaction. Underlying "          \
          "error: " cause)

/* Producers do not expect a coordinator's errors from Produce, but they all retry this one. */
static enum kafka_error retry_because(struct bytes cause, struct bytes *message)
{
    *message = cause;
    return KAFKA_NOT_ENOUGH_REPLICAS;
}

static enum kafka_error translate(enum kafka_error error, int16_t version, struct bytes *message)
{
    switch (error) {
    case KAFKA_TRANSACTION_ABORTABLE:
        if (version >= FIRST_PRODUCE_WITH_ABORTABLE)
            return error;
        *message = BYTES("Partition was not added to the transaction");
        return KAFKA_INVALID_TXN_STATE;
    case KAFKA_CONCURRENT_TRANSACTIONS:
        if (version >= FIRST_PRODUCE_THAT_ADDS)
            return error;
        return retry_because(UNVERIFIED("CONCURRENT_TRANSACTIONS"), message);
    case KAFKA_COORDINATOR_LOAD_IN_PROGRESS:
        return retry_because(UNVERIFIED("COORDINATOR_LOAD_IN_PROGRESS"), message);
    case KAFKA_COORDINATOR_NOT_AVAILABLE:
        return retry_because(UNVERIFIED("COORDINATOR_NOT_AVAILABLE"), message);
    case KAFKA_POLICY_VIOLATION:
        *message =
            BYTES("Open transactions already span as many partitions as max.producers allows.");
        return error;
    default:
        return error;
    }
}

static bool is_ending(const struct txns *txns, struct bytes transactional_id)
{
    const struct txn *txn = txns_find(txns, transactional_id);
    return txn != NULL && txn->holding_endings > 0;
}

enum kafka_error txns_admit_batch(struct txns *txns, struct bytes transactional_id,
                                  struct partition *partition, const struct batch_header *header,
                                  int16_t produce_version, struct bytes *message)
{
    bool adds = produce_version >= FIRST_PRODUCE_THAT_ADDS;
    if (!adds && !txns->env->settings->transaction_partition_verification_enable)
        return KAFKA_NONE;

    struct producers *producers = &partition_open(partition)->producers;
    const struct producer *producer = producers_find(producers, header->producer_id);
    if (producer != NULL && header->producer_epoch < producer->epoch)
        return KAFKA_INVALID_PRODUCER_EPOCH;
    bool is_open =
        producer != NULL && producer->open_offset >= 0 && producer->epoch == header->producer_epoch;
    if (is_open && !is_ending(txns, transactional_id))
        return KAFKA_NONE;

    if (!is_open)
        producers_begin_verification(producers, header, adds, txns->env->clock->real_ms);
    const struct txn_caller caller = {
        transactional_id, {header->producer_id, header->producer_epoch}, NO_NODE};
    return translate(txns_enlist(txns, &caller, partition, adds), produce_version, message);
}
