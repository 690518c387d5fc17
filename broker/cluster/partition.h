/* One partition: who leads and copies it, and how far its log reaches. */
#pragma once

#include "broker/cluster/registry.h"

constexpr int NO_NODE = -1;
constexpr int NO_EPOCH = -1;
/* The end offset of a replica that has all that the leader has. */
constexpr int KEEPS_UP = -1;

struct partition {
    struct topic *topic;
    int32_t index;
    int32_t leader; /* NO_NODE while offline. */
    int32_t leader_epoch;
    bool has_changed;
    bool has_moved; /* While listeners hear of an election. */
    /* Node ids. Replies may borrow these arrays. */
    struct int32_array replicas; /* The first is the preferred leader. */
    struct int32_array in_sync;
    /* A bit per node: out of sync, yet holding all that is below the high watermark. */
    uint64_t eligible;
    int64_t loaded_ms; /* When its leader is ready to coordinate, in state time. */

    int64_t cleared_offset; /* Where topic_clear() last left the start. Readers skip to it. */
    int64_t log_start_offset;
    int64_t log_end_offset;
    int64_t durable_offset;
    int64_t high_watermark; /* Never past what is durable. */

    /* Both are NULL until partition_open(). */
    struct contents *contents;
    struct producers *producers;
    struct leadership_record_epoch_start_array epochs; /* Empty while the epoch is 0. */

    struct write_waiter *awaiting_sync;
    struct write_waiter *awaiting_replicas;
    struct partition_watcher *watchers;
    struct partition *prev_changed, *next_changed;

    int64_t replica_ends[]; /* In the order of `replicas`. */
};

static inline uint64_t node_bit(int32_t node_id)
{
    return UINT64_C(1) << (node_id - 1);
}

uint64_t node_bits(struct int32_array node_ids);

/* -1 if the node holds no replica. */
int64_t partition_replica_end(const struct partition *partition, int32_t node_id);
int64_t partition_last_stable_offset(const struct partition *partition);
/* Replicas on nodes that are down; and those outside the in-sync set that may still be elected
 * without loss, which Kafka calls eligible leader replicas. */
struct int32_array partition_offline_replicas(const struct partition *partition,
                                              struct arena *arena);
struct int32_array partition_eligible_replicas(const struct partition *partition,
                                               struct arena *arena);

/* NONE if the node holds a replica, or leads, in the epoch that the client knows (NO_EPOCH: any).
 */
[[nodiscard]] enum kafka_error partition_check_replica(const struct partition *partition,
                                                       int32_t node_id, int32_t known_epoch);
[[nodiscard]] enum kafka_error partition_check_leader(const struct partition *partition,
                                                      int32_t node_id, int32_t known_epoch);
bool partition_is_under_min_in_sync(const struct partition *partition);
/* Whether a write would have to wait for an in-sync replica that is not copying. */
bool partition_is_held_back(const struct partition *partition);

/* The rest is for this folder. */

/* `assigned` holds the topic's replication_factor node ids. */
struct partition *partition_new(struct topic *topic, int32_t index, const int8_t *assigned);
void partition_free(struct partition *partition);
