/* Removing batches: from the front, from the end, or all of them. */
#include <assert.h>
#include <stdlib.h>

#include "storage/log/state.h"

void log_unlist_segments(const struct log *log, size_t from, size_t to,
                         struct catalog_change *change)
{
    for (size_t i = from; i < to; i++)
        catalog_add(change, &(struct listing){CATALOG_SEGMENT, .is_removal = true, .log = log->id,
                                              .number = segment_at(log, i)->number});
}

void logs_discard_segment(struct logs *logs, struct segment *segment)
{
    if (segment->data.exists)
        logs_discard(logs, segment->data.path);
    if (segment->index.exists)
        logs_discard(logs, segment->index.path);
    segment_free(&logs->cache, segment);
}

void log_drop_segments(struct log *log, size_t from, size_t to)
{
    struct segment **segments = (struct segment **)log->segments.data;

    assert(from <= to && to <= log_segment_count(log));
    for (size_t i = from; i < to; i++) {
        log_add_bytes(log, -segments[i]->now.size);
        logs_discard_segment(log->logs, segments[i]);
    }
    if (to > from)
        memmove(segments + from, segments + to, log->segments.size - to * sizeof *segments);
    log->segments.size -= (to - from) * sizeof *segments;
    memset(log->landmarks, 0, sizeof log->landmarks);
    log->shape++;
}

int log_delete_before(struct log *log, int64_t offset, struct bytes state)
{
    struct catalog_change change = {0};

    offset = MIN(offset, log->end_offset);
    if (offset <= log->start_offset)
        return 0;
    size_t count = log_find_segment(log, offset);
    log_unlist_segments(log, 0, count, &change);
    catalog_add(&change,
                &(struct listing){CATALOG_START, .log = log->id, .offset = offset, .state = state});
    int error = catalog_commit_freeing(&change, log->logs->dir);
    if (error != 0)
        return error;
    log->start_offset = offset;
    bytes_replace(&log->start_state, state);
    if (count > 0)
        log_drop_segments(log, 0, count);
    return 0;
}

/* What a truncation leaves. */
struct remainder {
    int64_t end_offset;
    size_t segment_count;
    struct segment *cut; /* The last of them, if it loses its end. */
    struct summary summary;
};

static int find_remainder(struct log *log, int64_t offset, struct remainder *remainder)
{
    struct file_cache *cache = &log->logs->cache;
    size_t index = log_find_segment(log, offset);
    struct place place = {0};

    *remainder = (struct remainder){.end_offset = offset, .segment_count = index};
    if (index == log_segment_count(log))
        return 0;
    struct segment *segment = segment_at(log, index);
    int error = segment_seek(cache, segment, seek_offset(offset), &place);
    place.offset = remainder->end_offset = MIN(place.offset, offset);
    if (error != 0 || place.offset <= segment->base_offset)
        return error;
    remainder->segment_count++;
    remainder->cut = segment;
    return segment_summarize(cache, segment, place, &remainder->summary);
}

static bool loses_checked_part(const struct remainder *remainder)
{
    return remainder->cut != NULL && remainder->end_offset < remainder->cut->checked.end_offset;
}

static void list_remainder(const struct log *log, const struct remainder *remainder,
                           struct catalog_change *change)
{
    log_unlist_segments(log, remainder->segment_count, log_segment_count(log), change);
    if (loses_checked_part(remainder)) {
        struct listing listing = segment_listing(remainder->cut, log->id, &remainder->summary);
        catalog_add(change, &listing);
    }
    if (remainder->end_offset < log->start_offset)
        catalog_add(change,
                    &(struct listing){CATALOG_START, .log = log->id,
                                      .offset = remainder->end_offset, .state = log->start_state});
    if (remainder->end_offset < log->checkpoint.offset)
        catalog_add(change, &(struct listing){CATALOG_STATE, .is_removal = true, .log = log->id});
}

static void keep_remainder(struct log *log, const struct remainder *remainder)
{
    int64_t end = remainder->end_offset;

    log_drop_segments(log, remainder->segment_count, log_segment_count(log));
    if (loses_checked_part(remainder))
        remainder->cut->checked = remainder->summary;
    if (remainder->cut != NULL) {
        log_add_bytes(log, remainder->summary.size - remainder->cut->now.size);
        segment_cut(remainder->cut, &remainder->summary);
    }
    if (end < log->checkpoint.offset) {
        bytes_free(log->checkpoint.state);
        log->checkpoint = (struct log_checkpoint){0};
    }
    log->end_offset = end;
    log->start_offset = MIN(log->start_offset, end);
    log->synced_offset = MIN(log->synced_offset, end);
    log->durable_offset = MIN(log->durable_offset, end);
    if (log->logs->dir != NULL)
        log_enqueue(log, QUEUE_TO_CHECKPOINT);
}

/* No file changes: an empty segment follows the cut, and recovery reads each segment only up to the
 * base offset of the next. */
int log_truncate(struct log *log, int64_t offset)
{
    struct catalog_change change = {0};
    struct remainder remainder;
    struct segment *next = NULL;

    if (offset >= log->end_offset)
        return 0;
    int error = find_remainder(log, MAX(offset, 0), &remainder);
    if (error != 0)
        return error;
    list_remainder(log, &remainder, &change);
    if (remainder.segment_count > 0)
        next = log_draft_segment(log, remainder.end_offset, last_segment(log)->now.appended_ms,
                                 &change);
    error = catalog_commit_freeing(&change, log->logs->dir);
    if (error == 0)
        keep_remainder(log, &remainder);
    if (next != NULL && error == 0)
        log_push_segment(log, next);
    else if (next != NULL)
        segment_free(&log->logs->cache, next);
    return error;
}

void log_delete(struct log *log)
{
    struct logs *logs = log->logs;
    struct catalog_change change = {0};
    bool is_listed = log->end_offset > 0 || log_segment_count(log) > 0 || log->shape > 0 ||
                     !bytes_is_null(log->checkpoint.state);

    if (logs->dir != NULL && is_listed) {
        log_unlist_segments(log, 0, log_segment_count(log), &change);
        catalog_add(&change, &(struct listing){CATALOG_START, .is_removal = true, .log = log->id});
        catalog_add(&change, &(struct listing){CATALOG_STATE, .is_removal = true, .log = log->id});
        /* If this fails the files stay, and go at the next start with the other unopened logs. */
        if (catalog_commit(&change, logs->dir) == 0) {
            char *folder = catalog_folder_path(logs->directory, log->id.topic);
            log_drop_segments(log, 0, log_segment_count(log));
            logs_discard(logs, folder);
            free(folder);
        }
    }
    log_forget(log);
}
