/* Record logs: each partition's batches, on disk or in memory. Loop thread only.
 * Functions that return int give 0 or -errno, and change nothing when they fail. */
#pragma once

#include "protocol/extent.h"
#include "protocol/records/batch.h"
#include "protocol/uuid.h"
#include "storage/data_dir.h"

struct logs;
struct log;

/* Each callback gets the `owner` that its log was opened with. */
struct logs_options {
    struct data_dir *data_dir; /* NULL keeps the logs in memory. */
    struct executor *executor;
    int64_t memory_limit;     /* Without a data_dir. 0 means half of what is available. */
    int64_t checkpoint_bytes; /* A checkpoint follows this many appended bytes, in all logs. */

    /* log_durable_offset() has grown. Called from logs_flush() alone. Never called in memory, where
     * a batch is durable as soon as it is appended. */
    void (*durable)(void *owner);
    /* Appends what the owner has derived from all the log's batches, for a checkpoint. */
    void (*save_state)(void *owner, struct buffer *state);
};

/* Call it before the journal is replayed. */
struct logs *logs_new(const struct logs_options *options);
/* Call it after the replay and before log_open(). Checks what follows the last checkpoint and sets
 * torn tails aside; damage makes it fail. */
[[nodiscard]] bool logs_recover(struct logs *logs, struct problem *problem);
/* Call it once every partition that exists is open: deletes the stored logs that are left. */
void logs_delete_unopened(struct logs *logs);
/* Ends a turn: starts syncs and checkpoints. Returns whether it called durable(). */
bool logs_flush(struct logs *logs);
/* Drains the executor, takes a last checkpoint and frees every log. So their owners must still be
 * there for save_state() and for a rewrite's done(). */
void logs_free(struct logs *logs);

/* Whether the partition has a log, stored or open. */
bool logs_holds(const struct logs *logs, struct uuid topic_id, int32_t partition);
/* The partition's stored log, or an empty one, which costs no file. */
struct log *log_open(struct logs *logs, struct uuid topic_id, int32_t partition, void *owner);
/* Frees the log and deletes its data. Record the topic's deletion in the journal first. */
void log_delete(struct log *log);

int64_t log_start_offset(const struct log *log);
int64_t log_end_offset(const struct log *log);
/* What lies below is synced (or written, under --no-fsync), and so is all that the journal held
 * when the log got its first batch. */
int64_t log_durable_offset(const struct log *log);
int64_t log_size_bytes(const struct log *log);

struct log_append {
    const struct batch *batch; /* Sealed, with log_end_offset() as its base offset. */
    int64_t segment_bytes;     /* A batch that would take a segment past this starts a new one. */
    int64_t now_ms;            /* Kept as the segment's created_ms and appended_ms. */
    int64_t state_bytes;       /* Room to keep for the states that log_delete_before() may get. */
};

/* Copies the batch. -ENOMEM means that the memory limit is reached; control batches are exempt, so
 * that transactions can still end. */
[[nodiscard]] int log_append(struct log *log, const struct log_append *append);
/* Seals the last segment, unless it is empty: the next batch starts a new one. */
void log_roll(struct log *log);

struct log_read {
    int64_t offset;     /* Starts at the first batch that holds this offset or a later one. */
    int64_t end_offset; /* Takes no batch that reaches this. */
    size_t max_bytes;
    bool at_least_one; /* Takes the first batch even if it exceeds max_bytes. */

    /* Results. */
    struct extent *extent; /* Whole batches from one segment, or NULL. The caller releases it. */
    int64_t next_offset;   /* No batch of the extent reaches this, and none after it lies below. */
    bool more;             /* max_bytes or the segment's end cut the read short. */
};

/* An extent may outlive its log, and logs_free() too. */
[[nodiscard]] int log_read(struct log *log, struct log_read *read);

/* Gets one whole batch, lent for the call, and returns false to stop. It must not touch a log. */
typedef bool batch_visitor(void *context, const struct batch *batch);

/* Visits batches in order, from the first that holds `offset` or a later one. */
[[nodiscard]] int log_scan(struct log *log, int64_t offset, batch_visitor *visit, void *context);
/* The same from the start offset, but only batches whose max timestamp is at least `timestamp`. */
[[nodiscard]] int log_scan_from_time(struct log *log, int64_t timestamp, batch_visitor *visit,
                                     void *context);
/* The greatest max timestamp of any stored batch, or -1. */
int64_t log_max_timestamp(const struct log *log);

/* To rebuild derived state, at start or after log_truncate(): load `state`, then scan from
 * `offset`. With no checkpoint, `state` is null. It is lent until the next call that changes the
 * log, or logs_flush(). */
struct log_checkpoint {
    int64_t offset;
    struct bytes state;
};
struct log_checkpoint log_last_checkpoint(const struct log *log);

/* The next two are recorded in the journal, and are durable when it is. */

/* Drops the batch that holds `offset`, and all later ones. */
[[nodiscard]] int log_truncate(struct log *log, int64_t offset);
/* Raises the start offset, at most to the end offset, and deletes the segments wholly below it.
 * `state`, which may be null, is what the owner has derived from the batches wholly below. It works
 * on a full disk. */
[[nodiscard]] int log_delete_before(struct log *log, int64_t offset, struct bytes state);
/* What that was last given, lent until the log next changes. */
struct bytes log_start_state(const struct log *log);

struct log_segment_info {
    int64_t base_offset;
    int64_t end_offset;
    int64_t size_bytes;
    int64_t first_timestamp; /* The max timestamp of its first batch, or -1. */
    int64_t max_timestamp;   /* Or -1. */
    int64_t created_ms;
    int64_t appended_ms; /* After a crash, as of the last checkpoint. */
    bool sealed;
};

/* Oldest first. */
size_t log_segment_count(const struct log *log);
struct log_segment_info log_segment(const struct log *log, size_t index);

/* Compaction: replaces the sealed segments that end at or below end_offset, and merges small ones.
 * The caller owns the struct, and keeps it alive until done(). On disk, log_rewrite() calls
 * save_state(), and that checkpoint is durable no later than the new segments. */
struct log_rewrite {
    int64_t end_offset; /* At most the durable offset. */
    int64_t segment_bytes;

    /* Off the loop. survey() sees each batch in order. Then filter() sees each again, and appends
     * to `out` what to store in its place: one batch with the same offsets, or nothing. */
    void (*survey)(struct log_rewrite *rewrite, const struct batch *batch);
    void (*filter)(struct log_rewrite *rewrite, const struct batch *batch, struct buffer *out);
    /* On the loop. -ECANCELED means that the log was truncated, trimmed or deleted meanwhile. */
    void (*done)(struct log_rewrite *rewrite, int error);
};

/* Lowers rewrite->end_offset to the end of the last segment that it takes. Returns false, and calls
 * nothing, if there is no such segment or the log is already being rewritten. */
[[nodiscard]] bool log_rewrite(struct log *log, struct log_rewrite *rewrite);
