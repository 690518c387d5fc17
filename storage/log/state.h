/* The record logs' insides, shared by the files of this folder. */
#pragma once

#include <stdatomic.h>

#include "protocol/support/map.h"
#include "storage/log/segment.h"

/* The lists that a log can be on. */
enum log_queue {
    QUEUE_TO_SYNC,
    QUEUE_TO_ANNOUNCE,
    QUEUE_TO_CHECKPOINT,
    QUEUE_COUNT,
};

/* A place that a read is likely to start or end at, which spares it the index. */
struct landmark {
    const struct segment *segment;
    struct place place;
};

constexpr int LANDMARK_COUNT = 4;

struct log {
    struct log_id id;
    struct logs *logs;
    void *owner;
    bool is_open;
    bool is_rewriting;
    int holders; /* The table, and each job that is about it. */
    /* Grows whenever a segment goes or shrinks, which voids what running jobs know of them. */
    uint64_t shape;

    struct buffer segments; /* Pointers, oldest first. */
    int64_t start_offset;
    struct bytes start_state; /* Owned. */
    int64_t end_offset;
    int64_t size_bytes;
    int64_t synced_offset;
    int64_t durable_offset;
    uint64_t listed_at; /* The journal's position after it listed the last segment. */
    int64_t unchecked_bytes;
    int64_t unseen_number;            /* During replay: above every segment number so far. */
    struct log_checkpoint checkpoint; /* Owns its state. */

    struct landmark landmarks[LANDMARK_COUNT];
    unsigned landmarks_made;
    struct {
        struct log *prev, *next;
    } queues[QUEUE_COUNT];
    UT_hash_handle hh;
};

/* One job that syncs some logs. */
struct sync_round {
    struct job job;
    struct logs *logs;
    bool is_checkpoint;
    bool is_running;
    bool has_new_names;
    bool fell_short; /* Whether a checkpoint missed any of its logs. */
    struct paths paths;
    struct buffer claims; /* What holds once it is done. */
    int error;
};

/* Files that may go once the journal has durably stopped listing them. */
struct sweep {
    struct job job;
    struct disk *disk;
    struct paths paths;
    uint64_t unlisted_at;
};

struct logs {
    struct logs_options options;
    struct data_dir *dir;  /* Both NULL in memory. */
    const char *directory; /* Its path. */
    struct file_cache cache;
    struct log *table;
    struct log *queues[QUEUE_COUNT];
    int64_t next_number;
    int64_t size_bytes;
    int64_t unchecked_bytes; /* Appended since the last checkpoint began. */
    bool is_recovered;
    atomic_bool is_closing;
    struct sync_round sync;
    struct sync_round checkpoint;
    struct sweep *sweep;
};

static inline struct segment *segment_at(const struct log *log, size_t index)
{
    return ((struct segment **)log->segments.data)[index];
}

/* NULL if there is none. */
static inline struct segment *last_segment(const struct log *log)
{
    return log->segments.size > 0 ? segment_at(log, log_segment_count(log) - 1) : NULL;
}

/* Where the segment after this one starts, or INT64_MAX. */
static inline int64_t next_base_offset(const struct log *log, size_t index)
{
    return index + 1 < log_segment_count(log) ? segment_at(log, index + 1)->base_offset : INT64_MAX;
}

/* logs.c */
struct log *logs_find_or_add(struct logs *logs, struct log_id id);
void log_release(struct log *log);
/* Takes the log out of the table, and frees what it holds. Its files stay. */
void log_forget(struct log *log);
void log_enqueue(struct log *log, enum log_queue queue);
void log_dequeue(struct log *log, enum log_queue queue);
/* Deletes a file, or an empty folder, once all that the journal now holds is synced. */
void logs_discard(struct logs *logs, const char *path);

/* append.c */
void log_add_bytes(struct log *log, int64_t bytes);
/* A segment that the log does not hold yet, and the entries that list it. */
struct segment *log_draft_segment(struct log *log, int64_t base_offset, int64_t created_ms,
                                  struct catalog_change *change);
void log_push_segment(struct log *log, struct segment *segment);
/* The size at which a segment is full, given the one that the topic asks for. */
int64_t log_segment_limit(const struct log *log, int64_t segment_bytes);

/* read.c */
/* The first segment that ends after the offset, or the count of segments. */
size_t log_find_segment(const struct log *log, int64_t offset);
void log_add_landmark(struct log *log, const struct segment *segment, struct place place);

/* trim.c */
void log_unlist_segments(const struct log *log, size_t from, size_t to,
                         struct catalog_change *change);
/* Both free segments and discard their files. */
void logs_discard_segment(struct logs *logs, struct segment *segment);
void log_drop_segments(struct log *log, size_t from, size_t to);

/* sync.c */
void logs_start_sync(struct logs *logs);
void logs_start_checkpoint(struct logs *logs);
/* Of one log, in a round that the caller owns. It ends before any later background job. */
void log_start_checkpoint(struct log *log, struct sync_round *round);
/* Adds what must be synced for a new file of this log to keep its name. */
void log_add_folder_path(const struct log *log, struct paths *paths);
void logs_add_root_paths(const struct logs *logs, struct paths *paths);

/* listing.c */
[[nodiscard]] bool logs_take_listing(void *context, const struct journal_entry *entry,
                                     struct problem *problem);
/* Turns what the journal listed into each log's segments, in order. */
void logs_order_segments(struct logs *logs);

/* orphans.c */
bool logs_is_segment_path(const char *path);
void logs_find_unlisted_files(const struct logs *logs, struct paths *unlisted);
void logs_remove_unlisted_files(struct logs *logs, struct paths *changed_folders);
