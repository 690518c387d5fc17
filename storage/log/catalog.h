/* The journal entries that list the record logs' files and hold their checkpoints. A file that is
 * not listed does not count, so every change to a log's shape is one atomic journal append. */
#pragma once

#include "protocol/support/arena.h"
#include "protocol/support/buffer.h"
#include "protocol/uuid.h"
#include "storage/journal/lifecycle.h"

enum catalog_type {
    CATALOG_NEXT_NUMBER = FIRST_STORAGE_ENTRY,
    CATALOG_SEGMENT,
    CATALOG_START,
    CATALOG_STATE,
};

struct log_id {
    struct uuid topic;
    int32_t partition;
};

/* What is known of a segment's first `size` bytes. */
struct summary {
    int64_t size;
    int64_t end_offset;
    int64_t index_count;
    int64_t last_indexed; /* The position that the index's last entry gives. */
    int64_t first_timestamp;
    int64_t max_timestamp;
    int64_t appended_ms;
};

/* One entry, decoded. A member counts only for the types beside it. */
struct listing {
    enum catalog_type type;
    bool is_removal;
    struct log_id log;      /* All but NEXT_NUMBER. */
    int64_t number;         /* NEXT_NUMBER, SEGMENT. */
    int64_t offset;         /* A SEGMENT's base, the START, or where the STATE was taken. */
    int64_t created_ms;     /* SEGMENT. */
    struct summary checked; /* SEGMENT: the part that is synced and indexed. */
    struct bytes state;     /* START, STATE. */
};

/* Entries to append together. Zeroed is empty. */
struct catalog_change {
    struct buffer entries;
    struct arena arena;
};

/* The entry borrows from the arena. */
struct journal_entry listing_encode(const struct listing *listing, struct arena *arena);
/* The state borrows from the entry. */
[[nodiscard]] bool listing_decode(const struct journal_entry *entry, struct listing *listing);

void catalog_add(struct catalog_change *change, const struct listing *listing);
/* Appends and frees the change. With no directory, it only frees it. */
[[nodiscard]] int catalog_commit(struct catalog_change *change, struct data_dir *dir);
/* The same for a change that frees space, so it may draw on the journal's reserve. */
[[nodiscard]] int catalog_commit_freeing(struct catalog_change *change, struct data_dir *dir);

/* Both are on the heap. The id is in hexadecimal, which stays unique where letter case is lost. */
char *catalog_folder_path(const char *directory, struct uuid topic);
char *catalog_file_path(const char *directory, struct log_id log, int64_t number,
                        const char *suffix);
