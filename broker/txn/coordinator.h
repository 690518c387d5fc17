/* The steps of a transaction, with Kafka's checks in Kafka's order. Errors are as the newest
 * versions of the APIs give them. */
#pragma once

#include "broker/txn/txns.h"

struct producer_identity {
    int64_t id;
    int16_t epoch;
};

constexpr struct producer_identity NO_PRODUCER_IDENTITY = {NO_PRODUCER_ID, NO_PRODUCER_EPOCH};

/* Who a request says it is from, and the node that it reached. */
struct txn_caller {
    struct bytes transactional_id;
    struct producer_identity producer;
    int32_t node_id; /* NO_NODE when one broker asks another, which knows where to go. */
};

/* Sets *given only on success. A null transactional id asks for idempotence alone. */
[[nodiscard]] enum kafka_error txns_init_producer(struct txns *txns,
                                                  const struct txn_caller *caller,
                                                  int32_t timeout_ms, struct bytes client_id,
                                                  struct producer_identity *given);

/* Finds the transaction, provided that the caller is its producer and may add to it now. */
[[nodiscard]] enum kafka_error txns_claim(const struct txns *txns, const struct txn_caller *caller,
                                          struct txn **txn);
/* Begins the transaction if it is not ongoing. */
[[nodiscard]] enum kafka_error txn_add(struct txn *txn, struct partition *const *partitions,
                                       size_t count);

/* Before a write within a transaction: adds the partition, or else verifies that it was added. */
[[nodiscard]] enum kafka_error txns_enlist(struct txns *txns, const struct txn_caller *caller,
                                           struct partition *partition, bool adds);

/* `bumps_epoch` is for version 2 of the protocol. Sets *next only on success. */
[[nodiscard]] enum kafka_error txns_end(struct txns *txns, const struct txn_caller *caller,
                                        bool commits, bool bumps_epoch,
                                        struct producer_identity *next);

/* Aborts an ongoing transaction and fences its producer. */
[[nodiscard]] enum kafka_error txn_fence(struct txn *txn);
/* The same, reported as its timeout. */
[[nodiscard]] enum kafka_error txn_time_out(struct txn *txn);
