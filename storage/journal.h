/* The compacted journal: keyed entries, of which the latest per key survives. Loop thread only. */
#pragma once

#include "protocol/support/bytes.h"
#include "protocol/support/problem.h"

struct journal;

struct journal_entry {
    uint8_t type; /* Part of the key. */
    struct bytes key;
    struct bytes value; /* Null is a tombstone. */
};

/* Lends each stored entry, oldest first; `visit` returns false to refuse one. Call it once, before
 * the first append. */
typedef bool journal_visitor(void *context, const struct journal_entry *entry,
                             struct problem *problem);
[[nodiscard]] bool journal_replay(struct journal *journal, journal_visitor *visit, void *context,
                                  struct problem *problem);

/* Copies the entries, which recover all together or not at all. Their space is reserved on return.
 * On failure gives -errno, and nothing was added. On a full disk, an append of nothing but
 * tombstones draws on a reserve. */
[[nodiscard]] int journal_append(struct journal *journal, const struct journal_entry *entries,
                                 size_t count);
/* Between these two, any append may draw on it: for changes that free space, or that a start needs.
 * They nest. */
void journal_open_reserve(struct journal *journal);
void journal_close_reserve(struct journal *journal);

/* Starts making what was appended durable, and compaction if it is due. Call it once a turn. */
void journal_flush(struct journal *journal);

/* Positions only grow, also across compaction. Durable means synced, or written under --no-fsync.
 */
uint64_t journal_end(const struct journal *journal);
uint64_t journal_durable(const struct journal *journal);
