/* What the rest of storage, and nobody else, does with the journal. */
#pragma once

#include "storage/directory.h"

/* Entries of these types are the record logs', and bypass journal_replay()'s visitor. */
constexpr int FIRST_STORAGE_ENTRY = 240;

[[nodiscard]] struct journal *journal_open(struct data_dir *dir, struct problem *problem);
[[nodiscard]] bool journal_clear(struct journal *journal, struct problem *problem);
void journal_close(struct journal *journal);

/* Call it before any write that takes space: it fails unless the reserve is whole. `owed_bytes`
 * is what deletions may have to add to the journal, besides tombstones. */
[[nodiscard]] int journal_keep_reserve(struct journal *journal, int64_t owed_bytes);
/* As far as there is room, before something else takes it. */
void journal_refill_reserve(struct journal *journal);

uint64_t journal_size(const struct journal *journal);
void journal_claim_storage_entries(struct journal *journal, journal_visitor *visit, void *context);

/* For what needs a true sync even under --no-fsync. The request takes effect at the next flush. */
void journal_request_sync(struct journal *journal);
uint64_t journal_synced(const struct journal *journal);
/* Blocks until all that was appended is synced, unless it cannot be written. */
void journal_settle(struct journal *journal);
