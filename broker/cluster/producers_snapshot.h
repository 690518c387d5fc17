/* A partition's producers as bytes, kept with its checkpoints and with its start. */
#pragma once

#include "broker/cluster/producers.h"

/* Appends a snapshot, for a checkpoint at the log's end; nothing, if there is nothing to keep. */
void producers_save(const struct producers *producers, struct buffer *out);
/* The same, for the log's start. Ended transactions are left out, and so are the producers that
 * `present` has forgotten. */
void producers_save_at_start(const struct producers *producers, const struct producers *present,
                             struct buffer *out);
/* Enough for such a snapshot of every partition, and for a copy of each. */
static inline int64_t producers_most_saved_bytes(const struct producer_quota *quota)
{
    return (int64_t)(2 * quota->used *
                     (40 + REMEMBERED_BATCHES * (1 + sizeof(struct remembered_batch))));
}
/* Into cleared producers. Returns false, leaving them cleared, if the snapshot is malformed. */
[[nodiscard]] bool producers_load(struct producers *producers, struct bytes snapshot,
                                  int64_t now_ms);
