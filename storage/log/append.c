/* Adding batches and segments to a log. */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#include "storage/log/state.h"
#include "storage/system/platform.h"

void log_add_bytes(struct log *log, int64_t bytes)
{
    log->size_bytes += bytes;
    log->logs->size_bytes += bytes;
}

int64_t log_segment_limit(const struct log *log, int64_t segment_bytes)
{
    return log->logs->dir != NULL ? segment_bytes : MIN(segment_bytes, MEMORY_FILE_SIZE);
}

/* The journal must be durable first: record logs without one would look like a stranger's files,
 * or like damage. This blocks the loop once in a directory's life. */
static int make_logs_folder(struct data_dir *dir)
{
    struct paths paths = {0};

    paths_add(&paths, xasprintf("%s/" JOURNAL_NAME, dir->options.path));
    directory_add_own_paths(dir, &paths);
    int error = directory_sync(dir, &paths);
    paths_free(&paths);
    if (error != 0) {
        directory_halt(dir, JOURNAL_NAME, error);
        return error;
    }
    char *path = xasprintf("%s/" LOGS_NAME, dir->options.path);
    error = dir->options.disk->make_directory(dir->options.disk, path);
    free(path);
    dir->has_logs = error == 0;
    return error;
}

struct segment *log_draft_segment(struct log *log, int64_t base_offset, int64_t created_ms,
                                  struct catalog_change *change)
{
    struct logs *logs = log->logs;
    struct segment *segment =
        segment_new(logs->directory, log->id, logs->next_number++, base_offset, created_ms);
    struct listing listing = segment_listing(segment, log->id, &segment->checked);

    catalog_add(change, &listing);
    catalog_add(change, &(struct listing){CATALOG_NEXT_NUMBER, .number = logs->next_number});
    return segment;
}

void log_push_segment(struct log *log, struct segment *segment)
{
    if (last_segment(log) != NULL)
        last_segment(log)->is_sealed = true;
    buffer_append(&log->segments, &segment, sizeof segment);
    if (log->logs->dir != NULL)
        log->listed_at = journal_end(log->logs->dir->journal);
}

static int start_segment(struct log *log, int64_t now_ms)
{
    struct logs *logs = log->logs;
    struct catalog_change change = {0};
    struct segment *segment = log_draft_segment(log, log->end_offset, now_ms, &change);
    int error = catalog_commit(&change, logs->dir);

    if (error == 0)
        log_push_segment(log, segment);
    else
        segment_free(&logs->cache, segment);
    return error;
}

static int check_memory_limit(struct logs *logs, int64_t size)
{
    /* Looked up only here, as it would slow the start. */
    if (logs->options.memory_limit == 0)
        logs->options.memory_limit = platform_available_memory() / 2;
    return size > logs->options.memory_limit - logs->size_bytes ? -ENOMEM : 0;
}

static int make_room(struct log *log, const struct log_append *append, int64_t size)
{
    struct logs *logs = log->logs;
    const struct segment *last = last_segment(log);
    int error = 0;

    if (logs->dir == NULL && !batch_has(&append->batch->header, BATCH_CONTROL))
        error = check_memory_limit(logs, size);
    else if (logs->dir != NULL)
        error = journal_keep_reserve(logs->dir->journal, append->state_bytes);
    if (error == 0 && logs->dir != NULL && !logs->dir->has_logs)
        error = make_logs_folder(logs->dir);
    if (error != 0)
        return error;
    bool fits = last != NULL && !last->is_sealed &&
                (last->now.size == 0 ||
                 last->now.size + size <= log_segment_limit(log, append->segment_bytes));
    return fits ? 0 : start_segment(log, append->now_ms);
}

int log_append(struct log *log, const struct log_append *append)
{
    struct logs *logs = log->logs;
    int64_t size = (int64_t)batch_size(&append->batch->header);

    assert(append->batch->header.base_offset == log->end_offset);
    int error = make_room(log, append, size);
    struct segment *segment = last_segment(log);
    if (error == 0)
        error = segment_append(&logs->cache, segment, append->batch);
    if (logs->dir != NULL)
        directory_note_write(logs->dir, error);
    if (error != 0)
        return error;

    segment->now.appended_ms = append->now_ms;
    log->end_offset = segment->now.end_offset;
    log_add_bytes(log, size);
    if (logs->dir == NULL) {
        log->durable_offset = log->end_offset;
        return 0;
    }
    log->unchecked_bytes += size;
    logs->unchecked_bytes += size;
    log_enqueue(log, logs->dir->options.fsync ? QUEUE_TO_SYNC : QUEUE_TO_ANNOUNCE);
    log_enqueue(log, QUEUE_TO_CHECKPOINT);
    return 0;
}

void log_roll(struct log *log)
{
    struct segment *last = last_segment(log);

    if (last != NULL && last->now.size > 0)
        last->is_sealed = true;
}
