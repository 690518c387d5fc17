#include "storage/inspect.h"

#include <errno.h>
#include <stdlib.h>

#include "storage/journal/format.h"
#include "storage/log/state.h"
#include "storage/sync_mark.h"

struct inspection {
    struct disk *disk;
    struct inspector *inspector;
    struct logs *logs; /* Only as the journal lists them. */
    struct problem *problem;
};

/* A missing file reads as an empty one. */
static struct window open_window(struct disk *disk, const char *path)
{
    int64_t size = disk->size(disk, path);
    int fd = disk->open(disk, path, DISK_READ);

    return (struct window){fd < 0 ? 0 : MAX(size, 0),
                           NULL,
                           disk,
                           fd,
                           SEQUENTIAL_READ_AHEAD,
                           .error = fd == -ENOENT ? 0 : MIN(fd, 0)};
}

static bool close_window(struct window *file, const char *path, struct problem *problem)
{
    if (file->fd >= 0)
        file->disk->close(file->disk, file->fd);
    window_free(file);
    return file->error == 0 || directory_problem(problem, "read", path, file->error);
}

static void report(struct inspection *inspection, struct flaw flaw)
{
    inspection->inspector->flaw(inspection->inspector, &flaw);
}

static void take_frame(struct inspection *inspection, int64_t position, struct bytes payload)
{
    struct journal_entry entry;
    struct problem ignored; /* The inspector sees the entry, and can say so. */

    while (journal_next_entry(&payload, &entry)) {
        if (entry.type >= FIRST_STORAGE_ENTRY)
            (void)logs_take_listing(inspection->logs, &entry, &ignored);
        inspection->inspector->entry(inspection->inspector, position, &entry);
    }
}

static void read_frames(struct inspection *inspection, struct journal_reader *reader,
                        const char *path)
{
    int64_t first = reader->position;
    struct bytes payload;

    /* A first pass for the marks, which say what kind a flaw is. */
    while (journal_read_frame(reader, &payload) || journal_find_frame(reader))
        ;
    for (reader->position = first; reader->file.error == 0;) {
        int64_t at = reader->position;
        if (journal_read_frame(reader, &payload)) {
            take_frame(inspection, at, payload);
        } else if (at < reader->synced) {
            bool goes_on = journal_find_frame(reader);
            reader->position = goes_on ? reader->position : reader->synced;
            report(inspection, (struct flaw){FLAW_DAMAGED, path, at, reader->position - at});
        } else {
            int64_t end = window_content_end(&reader->file, at);
            if (end > at)
                report(inspection, (struct flaw){FLAW_TORN, path, at, end - at});
            return;
        }
    }
}

static bool inspect_journal(struct inspection *inspection, const char *path)
{
    struct journal_reader reader = {open_window(inspection->disk, path)};
    bool is_readable = reader.file.fd != -ENOENT;

    if (!is_readable)
        problem_set(inspection->problem, "there is no %s, so this is not muster's data directory",
                    path);
    else
        is_readable =
            journal_read_header(&reader, path, inspection->problem) != JOURNAL_HEADER_NEWER;
    if (is_readable)
        read_frames(inspection, &reader, path);
    return close_window(&reader.file, path, inspection->problem) && is_readable;
}

/* A walk along one segment. */
struct walk {
    struct window file;
    const struct segment *segment;
    int64_t offset_limit;
    struct place place;
    bool follows_flaw;
};

/* The CRC leaves out the base offset, so that must fit the batches around it. Only compaction and
 * flaws leave gaps. */
static bool read_batch(struct walk *walk, int64_t position, struct batch *batch)
{
    const struct summary *checked = &walk->segment->checked;
    bool is_checked = position < checked->size;
    int64_t least = is_checked ? walk->place.offset : MAX(walk->place.offset, checked->end_offset);
    int64_t limit = is_checked ? checked->end_offset : walk->offset_limit;

    if (!segment_read_header(&walk->file, position, &batch->header))
        return false;
    int64_t base = batch->header.base_offset;
    return base >= least && base < limit - batch->header.last_offset_delta &&
           (is_checked || walk->follows_flaw || base == least) &&
           segment_read_batch(&walk->file, position, batch);
}

/* Steps over a flaw, and returns whether an intact batch follows. */
static bool pass_flaw(struct inspection *inspection, struct walk *walk, const struct log_id *log,
                      int64_t synced)
{
    struct place start = walk->place;
    struct flaw flaw = {start.position < synced ? FLAW_DAMAGED : FLAW_TORN,
                        walk->segment->data.path,
                        start.position,
                        .log = log,
                        .base_offset = start.offset,
                        .end_offset = -1};
    int64_t at = flaw.kind == FLAW_DAMAGED ? start.position + 1 : walk->file.end;
    struct batch batch;

    walk->follows_flaw = true;
    while (at < walk->file.end && !read_batch(walk, at, &batch))
        at++;
    bool goes_on = at < walk->file.end;
    if (goes_on)
        flaw.end_offset = batch.header.base_offset;
    else if (walk->offset_limit != INT64_MAX)
        flaw.end_offset = walk->offset_limit;
    else if (walk->file.end <= walk->segment->checked.size + SYNC_MARK_SIZE)
        flaw.end_offset = walk->segment->checked.end_offset;
    flaw.size = (goes_on ? at : MAX(walk->file.end, synced)) - start.position;
    walk->place.position = at;
    report(inspection, flaw);
    return goes_on;
}

static bool has_more(const struct walk *walk, int64_t synced)
{
    const struct summary *checked = &walk->segment->checked;

    if (walk->place.position < checked->size)
        return true;
    return MAX(walk->place.offset, checked->end_offset) < walk->offset_limit &&
           walk->place.position < MAX(synced, walk->file.end - SYNC_MARK_SIZE);
}

static bool inspect_segment(struct inspection *inspection, const struct log *log, size_t index)
{
    struct inspector *inspector = inspection->inspector;
    const struct segment *segment = segment_at(log, index);
    struct listing listing = segment_listing(segment, log->id, &segment->checked);
    struct walk walk = {
        .file = open_window(inspection->disk, segment->data.path),
        .segment = segment,
        .offset_limit = next_base_offset(log, index),
        .place = {segment->base_offset, 0},
    };
    int64_t synced = MAX(segment->checked.size, segment_last_mark(&walk.file));
    struct batch batch;

    inspector->segment(inspector, &listing, segment->data.path);
    while (walk.file.error == 0 && has_more(&walk, synced)) {
        if (read_batch(&walk, walk.place.position, &batch)) {
            inspector->batch(inspector, walk.place.position, &batch);
            walk.place.offset = batch_last_offset(&batch.header) + 1;
            walk.place.position += (int64_t)batch_size(&batch.header);
            walk.follows_flaw = false;
        } else if (!pass_flaw(inspection, &walk, &log->id, synced)) {
            break;
        }
    }
    return close_window(&walk.file, segment->data.path, inspection->problem);
}

static void report_unlisted(struct inspection *inspection)
{
    struct paths unlisted = {0};

    logs_find_unlisted_files(inspection->logs, &unlisted);
    for (size_t i = 0; i < paths_count(&unlisted); i++) {
        const char *path = paths_items(&unlisted)[i];
        if (logs_is_segment_path(path))
            report(inspection, (struct flaw){FLAW_UNLISTED, path, 0,
                                             inspection->disk->size(inspection->disk, path)});
    }
    paths_free(&unlisted);
}

bool data_dir_inspect(struct disk *disk, const char *path, struct inspector *inspector,
                      struct problem *problem)
{
    struct logs logs = {.directory = path, .cache.disk = disk};
    struct inspection inspection = {disk, inspector, &logs, problem};
    char *journal_path = xasprintf("%s/" JOURNAL_NAME, path);
    bool is_read = inspect_journal(&inspection, journal_path);

    free(journal_path);
    logs_order_segments(&logs);
    if (is_read)
        report_unlisted(&inspection);
    while (logs.table != NULL) {
        for (size_t i = 0; is_read && i < log_segment_count(logs.table); i++)
            is_read = inspect_segment(&inspection, logs.table, i);
        log_forget(logs.table);
    }
    return is_read;
}
