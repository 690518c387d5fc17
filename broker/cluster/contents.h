/* A partition's records, and what follows from them. It has none of this until its first write. */
#pragma once

#include "broker/cluster/ages.h"
#include "broker/cluster/waiters.h"
#include "storage/log.h"

struct contents {
    struct partition *partition;
    struct log *log;
    struct producers producers;
    struct ages ages;

    int64_t compacted_offset;  /* No key appears twice below it. */
    int64_t tombstones_due_ms; /* When compaction next has something to expire, or 0. */
    struct compaction *compaction;

    struct contents *prev, *next;
};

/* Makes partition->contents and partition->producers exist, without the producers that have been
 * idle too long. */
struct contents *partition_open(struct partition *partition);
int64_t partition_size_bytes(const struct partition *partition);
int64_t partition_segment_bytes(const struct partition *partition);

/* Gives a checked batch its offset and epoch, and stores it. Returns 0 or -errno. */
[[nodiscard]] int partition_append(struct partition *partition, struct batch *batch);
/* Drops the records below an offset that is at most the high watermark. Returns 0 or -errno. */
[[nodiscard]] int partition_delete_before(struct partition *partition, int64_t offset);

/* On NONE, wakes the waiter once the marker has settled. Otherwise nothing was written:
 * INVALID_PRODUCER_EPOCH and TRANSACTION_COORDINATOR_FENCED are final, and after any other error,
 * try again later. `bumps_epoch` is for version 2 of the transaction protocol. */
[[nodiscard]] enum kafka_error partition_append_marker(struct partition *partition,
                                                       const struct marker *marker,
                                                       bool bumps_epoch,
                                                       struct write_waiter *waiter);

/* The rest is for this folder. */

static inline const struct env *contents_env(const struct contents *contents)
{
    return contents->partition->topic->cluster->env;
}

struct logs *contents_new_logs(const struct env *env, struct data_dir *data_dir,
                               struct executor *executor);
/* Since its latest record. */
int64_t contents_segment_age_ms(const struct contents *contents,
                                const struct log_segment_info *segment);
/* At start, for each partition. */
[[nodiscard]] bool partition_recover(struct partition *partition, struct problem *problem);
/* Where the log would end if it were truncated at `offset`: batches go whole. */
int64_t partition_cut_offset(const struct partition *partition, int64_t offset);
/* Drops the records from `offset` on, and forgets what they taught. Returns 0 or -errno. */
[[nodiscard]] int partition_truncate(struct partition *partition, int64_t offset);
/* Leaves the log to the caller. */
void contents_free(struct contents *contents);
