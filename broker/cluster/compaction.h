/* One pass of compaction: it keeps each key's latest committed record. A tombstone, or the marker
 * of a transaction with no records left, is stamped with a date by one pass and removed by the
 * first pass after that date. The pass runs off the loop, on copies of what it needs. */
#pragma once

#include "broker/cluster/contents.h"

struct compaction {
    struct log_rewrite rewrite;
    struct contents *contents; /* For the loop alone. NULL once abandoned. */

    /* Results. */
    int64_t surveyed_offset; /* Where the keys stopped fitting in memory, or INT64_MAX. */
    int64_t tombstones_due_ms;

    struct clock clock; /* Only its times. */
    struct ages ages;
    int64_t compacted_offset;
    int64_t delete_retention_ms;
    int64_t room_for_keys;
    struct latest_record *latest;
    struct pass_producer *producers;
    struct arena arena;
};

/* The caller sets rewrite.done. */
struct compaction *compaction_new(struct contents *contents, int64_t end_offset);
void compaction_free(struct compaction *pass);
