/* Waiting on a partition: for a write to settle, or for anything to change. */
#pragma once

#include "broker/cluster/partition.h"

/* Embed it, set `wake`, zero the rest, and cancel it before freeing it. */
struct write_waiter {
    /* Called from cluster_flush(), never from within an append. The error is NONE once the write
     * is durable and on every in-sync replica; otherwise NOT_LEADER_OR_FOLLOWER,
     * NOT_ENOUGH_REPLICAS_AFTER_APPEND or UNKNOWN_TOPIC_OR_PARTITION (it was deleted). */
    void (*wake)(struct write_waiter *waiter, enum kafka_error error);
    struct write_waiter **list; /* NULL unless waiting. */
    int64_t end_offset;
    enum kafka_error error;
    struct write_waiter *prev, *next;
};

void write_waiter_cancel(struct write_waiter *waiter);

/* Whether all below `end_offset` is durable and, if asked, on every in-sync replica. */
bool partition_has_settled(const struct partition *partition, int64_t end_offset, bool on_replicas);
/* Wakes the waiter once it has. */
void partition_await(struct partition *partition, struct write_waiter *waiter, int64_t end_offset,
                     bool on_replicas);

/* Embed it, set `changed`, zero the rest, and stop it before freeing it. */
struct partition_watcher {
    /* The offsets or the leader have changed, or the topic is deleted. The watcher has stopped,
     * and must not start again during the call. */
    void (*changed)(struct partition_watcher *watcher);
    struct partition *partition;
    struct partition_watcher *prev, *next;
};

/* Does nothing if it is watching already. */
void partition_watch(struct partition *partition, struct partition_watcher *watcher);
void partition_unwatch(struct partition_watcher *watcher);

/* The rest is for this folder. */

/* Has the next flush look at the partition's waiters and watchers. */
void partition_note_change(struct partition *partition);
/* Fails those that wait for replicas, and those whose write is no longer in the log. */
void partition_fail_waiters(struct partition *partition, enum kafka_error error);
/* Before the partition is freed. */
void partition_dismiss_waiters(struct partition *partition);
/* Returns whether there was anything to look at. */
bool waiters_wake(struct cluster *cluster);
