/* Checking the logs' files against the journal at start. Only what follows a checkpoint is read. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "storage/log/state.h"
#include "storage/sync_mark.h"

/* What the first pass found. It changes no file, so that damage leaves everything untouched. */
struct tail {
    struct log *log;
    size_t index;      /* Of the last segment that is kept. */
    int64_t torn_size; /* Its file's size if it ends with something other than batches, or 0. */
};

struct recovery {
    struct logs *logs;
    struct disk *disk;
    struct buffer tails;
    struct paths unsynced;
    struct problem *problem;
};

static bool note_batch(void *context, const struct batch *batch)
{
    segment_note_batch(context, &batch->header);
    return true;
}

static bool rebuild_index(struct recovery *recovery, struct segment *segment)
{
    struct file_cache *cache = &recovery->logs->cache;
    struct summary checked = segment->checked;

    segment->now = segment_empty_summary(segment->base_offset, segment->created_ms);
    int error =
        segment_scan(log_file_window(cache, &segment->data, checked.size, SEQUENTIAL_READ_AHEAD), 0,
                     note_batch, segment);
    if (error == -EBADMSG)
        return directory_damaged(recovery->logs->dir, segment->data.path, segment->now.size,
                                 recovery->problem);
    segment->now.end_offset = checked.end_offset;
    segment->now.appended_ms = checked.appended_ms;
    if (error == 0)
        error = segment_write_index(cache, segment);
    /* On a full disk the index stays in memory. */
    return error == 0 || disk_lacks_room(error) ||
           directory_problem(recovery->problem, "rebuild", segment->index.path, error);
}

/* Takes in the intact batches that follow the checked part, and the mark at the file's end. */
static bool read_tail(struct recovery *recovery, struct segment *segment, int64_t file_size,
                      int64_t offset_limit)
{
    struct window file =
        log_file_window(&recovery->logs->cache, &segment->data, file_size, SEQUENTIAL_READ_AHEAD);
    int64_t mark = segment_last_mark(&file);
    struct batch batch;

    segment->synced = MAX(segment->synced, mark);
    while (segment->now.end_offset < offset_limit &&
           segment_read_batch(&file, segment->now.size, &batch) &&
           batch.header.base_offset == segment->now.end_offset)
        segment_note_batch(segment, &batch.header);
    window_free(&file);
    return file.error == 0 ||
           directory_problem(recovery->problem, "read", segment->data.path, file.error);
}

/* `offset_limit` is where the next segment starts. */
static bool check_segment(struct recovery *recovery, struct segment *segment, int64_t offset_limit,
                          int64_t *torn_size)
{
    const char *path = segment->data.path;
    int64_t size = recovery->disk->size(recovery->disk, path);

    if (size < 0 && size != -ENOENT)
        return directory_problem(recovery->problem, "read", path, (int)size);
    segment->data.exists = size >= 0;
    size = MAX(size, 0);
    if (size < segment->checked.size)
        return directory_damaged(recovery->logs->dir, path, size, recovery->problem);

    bool has_index = segment_has_index(recovery->disk, segment);
    segment->index.exists = has_index && segment->checked.index_count > 0;
    segment->now = segment->checked;
    segment->synced = segment->checked.size;
    if (!has_index && !rebuild_index(recovery, segment))
        return false;
    if (size > segment->now.size + SYNC_MARK_SIZE && segment->now.end_offset < offset_limit &&
        !read_tail(recovery, segment, size, offset_limit))
        return false;

    bool is_whole = segment->now.end_offset >= offset_limit;
    if (!is_whole && segment->now.size < segment->synced)
        return directory_damaged(recovery->logs->dir, path, segment->now.size, recovery->problem);
    segment->synced = MIN(segment->synced, segment->now.size);
    *torn_size = !is_whole && size > segment->now.size + SYNC_MARK_SIZE ? size : 0;
    return true;
}

static bool check_log(struct recovery *recovery, struct log *log)
{
    size_t count = log_segment_count(log);
    struct tail tail = {log, count};

    for (size_t i = 0; i < count; i++) {
        struct segment *segment = segment_at(log, i);
        int64_t limit = next_base_offset(log, i);
        int64_t torn_size = 0;
        if (!check_segment(recovery, segment, limit, &torn_size))
            return false;
        segment->is_sealed = i + 1 < count;
        log_add_bytes(log, segment->now.size);
        /* Segments are synced in order, so a synced one vouches for those before it. */
        if (tail.index < i && segment->synced > 0)
            return directory_damaged(recovery->logs->dir, segment_at(log, tail.index)->data.path,
                                     segment_at(log, tail.index)->now.size, recovery->problem);
        if (tail.index == count && segment->now.end_offset != limit)
            tail = (struct tail){log, i, torn_size};
    }
    buffer_append(&recovery->tails, &tail, sizeof tail);
    return true;
}

static bool set_aside(struct recovery *recovery, struct segment *segment, int64_t position,
                      int64_t file_size)
{
    struct window file =
        log_file_window(&recovery->logs->cache, &segment->data, file_size, SEQUENTIAL_READ_AHEAD);
    bool is_done =
        file_size <= position || directory_set_aside(recovery->logs->dir, segment->data.path, &file,
                                                     position, recovery->problem);

    window_free(&file);
    return is_done;
}

static bool unlist_from(struct recovery *recovery, struct log *log, size_t from)
{
    struct catalog_change change = {0};

    log_unlist_segments(log, from, log_segment_count(log), &change);
    int error = catalog_commit(&change, log->logs->dir);
    if (error != 0)
        return directory_problem(recovery->problem, "write to", log->logs->directory, error);
    log_drop_segments(log, from, log_segment_count(log));
    return true;
}

/* Segments after a torn one would leave a gap, so they are set aside whole. */
static bool cut_tail(struct recovery *recovery, const struct tail *tail)
{
    struct log *log = tail->log;
    size_t count = log_segment_count(log);

    if (count == 0)
        return true;
    struct segment *last = segment_at(log, tail->index);
    if (!set_aside(recovery, last, last->now.size, tail->torn_size))
        return false;
    for (size_t i = tail->index + 1; i < count; i++) {
        struct segment *segment = segment_at(log, i);
        if (!set_aside(recovery, segment, 0,
                       recovery->disk->size(recovery->disk, segment->data.path)))
            return false;
    }
    last->is_sealed = false;
    /* Under --no-fsync, a raised start offset can outlast the batches below it. */
    size_t kept = last->now.end_offset < log->start_offset ? 0 : tail->index + 1;
    return kept == count || unlist_from(recovery, log, kept);
}

static void resume(struct recovery *recovery, struct log *log)
{
    struct logs *logs = log->logs;
    size_t unsynced_before = paths_count(&recovery->unsynced);

    for (size_t i = 0; i < log_segment_count(log); i++) {
        struct segment *segment = segment_at(log, i);
        log->unchecked_bytes += segment->now.size - segment->checked.size;
        segment_spill_index(&logs->cache, segment);
        /* What a killed process wrote may be in the page cache alone, and is about to be shown. */
        if (logs->dir->options.fsync && segment->synced < segment->now.size) {
            paths_add(&recovery->unsynced, xstrdup(segment->data.path));
            segment->synced = segment->now.size;
        }
    }
    if (paths_count(&recovery->unsynced) > unsynced_before)
        log_add_folder_path(log, &recovery->unsynced);
    if (log->unchecked_bytes > 0)
        log_enqueue(log, QUEUE_TO_CHECKPOINT);
    logs->unchecked_bytes += log->unchecked_bytes;
    log->end_offset =
        last_segment(log) != NULL ? last_segment(log)->now.end_offset : log->start_offset;
    log->synced_offset = log->durable_offset = log->end_offset;
}

static bool repair(struct recovery *recovery)
{
    struct logs *logs = recovery->logs;
    struct journal *journal = logs->dir->journal;
    const struct tail *tails = (const struct tail *)recovery->tails.data;

    for (size_t i = 0; i < recovery->tails.size / sizeof *tails; i++) {
        if (!cut_tail(recovery, &tails[i]))
            return false;
        resume(recovery, tails[i].log);
    }
    /* A segment that was cut off must not come back once its predecessor has grown. */
    if (journal_synced(journal) < journal_end(journal))
        journal_settle(journal);
    if (journal_synced(journal) < journal_end(journal))
        return directory_problem(recovery->problem, "write to", logs->directory, -EIO);

    if (logs->dir->has_logs)
        logs_remove_unlisted_files(logs, &recovery->unsynced);
    /* It is never synced, so a power cut may have taken it. */
    journal_refill_reserve(journal);
    if (paths_count(&recovery->unsynced) == 0)
        return true;
    logs_add_root_paths(logs, &recovery->unsynced);
    int error = directory_sync(logs->dir, &recovery->unsynced);
    return error == 0 || directory_problem(recovery->problem, "sync", logs->directory, error);
}

bool logs_recover(struct logs *logs, struct problem *problem)
{
    struct recovery recovery = {.logs = logs, .disk = logs->cache.disk, .problem = problem};
    bool is_sound = true;

    if (logs->dir == NULL)
        return true;
    logs_order_segments(logs);
    for (struct log *log = logs->table; log != NULL && is_sound; log = log->hh.next)
        is_sound = check_log(&recovery, log);
    logs->is_recovered = is_sound && repair(&recovery);
    logs->dir->has_halted |= !logs->is_recovered;
    buffer_free(&recovery.tails);
    paths_free(&recovery.unsynced);
    return logs->is_recovered;
}
