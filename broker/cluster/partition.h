/* One partition: who leads and copies it, and how far its log reaches. */
#pragma once

#include "protocol/codec/schema.h"
#include "protocol/errors.h"

struct partition {
    struct topic *topic;
    int32_t index;
    int32_t leader; /* NO_NODE while offline. */
    int32_t leader_epoch;
    /* Node ids. Replies may borrow these arrays. */
    struct int32_array replicas; /* The first is the preferred leader. */
    struct int32_array in_sync;

    int64_t log_start_offset;
    int64_t log_end_offset;
    int64_t high_watermark; /* Never past what is durable. */

    struct log *log;             /* NULL until the first write. */
    struct producers *producers; /* NULL until the first write with a producer id. */
};

int64_t partition_last_stable_offset(const struct partition *partition);
int64_t partition_size_bytes(const struct partition *partition);
/* Replicas on nodes that are down; and those outside the in-sync set that may still be elected
 * without loss, which Kafka calls eligible leader replicas. */
struct int32_array partition_offline_replicas(const struct partition *partition,
                                              struct arena *arena);
struct int32_array partition_eligible_replicas(const struct partition *partition,
                                               struct arena *arena);

/* Embed it, set `wake`, zero the rest, and cancel it before freeing it. */
struct write_waiter {
    /* Called from cluster_flush(), never from within an append. The error is NONE once the write
     * is durable and on every in-sync replica; otherwise NOT_LEADER_OR_FOLLOWER,
     * NOT_ENOUGH_REPLICAS_AFTER_APPEND or UNKNOWN_TOPIC_OR_PARTITION (it was deleted). */
    void (*wake)(struct write_waiter *waiter, enum kafka_error error);
    struct write_waiter **list; /* NULL unless waiting. */
    int64_t end_offset;
    bool needs_replicas;
    enum kafka_error error;
    struct write_waiter *prev, *next;
};

void write_waiter_cancel(struct write_waiter *waiter);

struct transaction_marker {
    int64_t producer_id;
    int16_t producer_epoch;
    int32_t coordinator_epoch;
    bool commits;
    bool bumps_epoch; /* Written for version 2 of the transaction protocol. */
};

/* On NONE, wakes the waiter later. Otherwise nothing was written: INVALID_PRODUCER_EPOCH and
 * TRANSACTION_COORDINATOR_FENCED are final; after any other error, try again later. */
enum kafka_error partition_append_marker(struct partition *partition,
                                         const struct transaction_marker *marker,
                                         struct write_waiter *waiter);
