/* Writing what an inspection finds intact to a new data directory. */
#include <errno.h>
#include <stdlib.h>

#include "storage/inspect.h"
#include "storage/journal/format.h"
#include "storage/log/segment.h"

struct salvage {
    struct inspector inspector;
    struct inspector *report;
    const char *path;
    struct file_cache cache;
    struct paths to_sync;
    int journal_fd;
    int64_t journal_end;
    struct frames frames;
    struct log_id log;
    struct segment *segment; /* Being written. */
    int error;
};

static struct salvage *salvage_of(struct inspector *inspector)
{
    return CONTAINER_OF(inspector, struct salvage, inspector);
}

static void write_frames(struct salvage *salvage)
{
    if (salvage->error == 0)
        salvage->error = frames_write(&salvage->frames, salvage->cache.disk, salvage->journal_fd,
                                      &salvage->journal_end, 0);
    salvage->frames.bytes.size = 0;
}

static void add_entry(struct salvage *salvage, const struct journal_entry *entry)
{
    frames_add(&salvage->frames, entry, 1);
    if (salvage->frames.bytes.size > SEQUENTIAL_READ_AHEAD)
        write_frames(salvage);
}

/* Segments are listed anew, as they are written. */
static void take_entry(struct inspector *inspector, int64_t position,
                       const struct journal_entry *entry)
{
    if (entry->type != CATALOG_SEGMENT)
        add_entry(salvage_of(inspector), entry);
}

/* The segment ends at `least_end` or later, so that lost offsets are not given out again. */
static void finish_segment(struct salvage *salvage, int64_t least_end)
{
    struct segment *segment = salvage->segment;
    struct arena arena = {0};

    if (segment == NULL)
        return;
    segment->now.end_offset = MAX(segment->now.end_offset, least_end);
    segment->now.end_offset = MAX(segment->now.end_offset, segment->checked.end_offset);
    if (salvage->error == 0)
        salvage->error = segment_write_index(&salvage->cache, segment);
    struct listing listing = segment_listing(segment, salvage->log, &segment->now);
    struct journal_entry entry = listing_encode(&listing, &arena);
    add_entry(salvage, &entry);
    arena_free(&arena);

    paths_add(&salvage->to_sync, xstrdup(segment->data.path));
    paths_add(&salvage->to_sync, xstrdup(segment->index.path));
    paths_add(&salvage->to_sync, catalog_folder_path(salvage->path, salvage->log.topic));
    segment_free(&salvage->cache, segment);
    salvage->segment = NULL;
}

static void take_segment(struct inspector *inspector, const struct listing *listing,
                         const char *path)
{
    struct salvage *salvage = salvage_of(inspector);
    bool is_same_log = memcmp(&salvage->log, &listing->log, sizeof salvage->log) == 0;

    finish_segment(salvage, is_same_log ? listing->offset : 0);
    salvage->log = listing->log;
    salvage->segment = segment_new(salvage->path, listing->log, listing->number, listing->offset,
                                   listing->created_ms);
    salvage->segment->checked = listing->checked;
    salvage->segment->now.appended_ms = listing->checked.appended_ms;
}

static void take_batch(struct inspector *inspector, int64_t position, const struct batch *batch)
{
    struct salvage *salvage = salvage_of(inspector);

    if (salvage->error == 0)
        salvage->error = segment_append(&salvage->cache, salvage->segment, batch);
}

static void take_flaw(struct inspector *inspector, const struct flaw *flaw)
{
    struct inspector *report = salvage_of(inspector)->report;

    report->flaw(report, flaw);
}

/* The journal takes its name last, so that muster refuses a salvage that was interrupted. */
static int finish(struct salvage *salvage, int lock, const char *draft_path)
{
    struct disk *disk = salvage->cache.disk;
    struct paths *paths = &salvage->to_sync;

    write_frames(salvage);
    int error = salvage->error;
    if (error == 0)
        error = journal_write_header(disk, salvage->journal_fd, salvage->journal_end);
    paths_add(paths, xstrdup(draft_path));
    if (error == 0)
        error = disk->sync_paths(disk, lock, paths_items(paths), paths_count(paths));

    char *journal_path = xasprintf("%s/" JOURNAL_NAME, salvage->path);
    if (error == 0)
        error = disk->rename(disk, draft_path, journal_path);
    free(journal_path);
    paths_free(paths);
    paths_add(paths, xstrdup(salvage->path));
    paths_add(paths, xasprintf("%s/..", salvage->path));
    return error != 0 ? error
                      : disk->sync_paths(disk, lock, paths_items(paths), paths_count(paths));
}

static bool copy(struct disk *disk, const char *path, const char *new_path, int new_lock,
                 struct inspector *report, struct problem *problem)
{
    char *draft_path = xasprintf("%s/unfinished-salvage", new_path);
    char *logs_path = xasprintf("%s/" LOGS_NAME, new_path);
    struct salvage salvage = {
        .inspector = {take_entry, take_segment, take_batch, take_flaw},
        .report = report,
        .path = new_path,
        .cache.disk = disk,
        .journal_fd = disk->open(disk, draft_path, DISK_REPLACE),
        .journal_end = JOURNAL_HEADER_SIZE,
    };

    salvage.error =
        salvage.journal_fd < 0 ? salvage.journal_fd : disk->make_directory(disk, logs_path);
    paths_add(&salvage.to_sync, logs_path);
    bool is_read = data_dir_inspect(disk, path, &salvage.inspector, problem);
    finish_segment(&salvage, 0);
    int error = is_read ? finish(&salvage, new_lock, draft_path) : 0;
    if (salvage.journal_fd >= 0)
        disk->close(disk, salvage.journal_fd);
    file_cache_free(&salvage.cache);
    paths_free(&salvage.to_sync);
    buffer_free(&salvage.frames.bytes);
    free(draft_path);
    return error == 0 ? is_read : directory_problem(problem, "write to", new_path, error);
}

/* Gives a lock, or -1. */
static int make_empty_directory(struct disk *disk, const char *path, struct problem *problem)
{
    struct paths entries = {0};
    int error = disk->make_directory(disk, path);

    if (error == -EEXIST)
        error = paths_list(&entries, disk, path);
    if (error == 0 && paths_count(&entries) > 0)
        error = -ENOTEMPTY;
    paths_free(&entries);
    int lock = error == 0 ? disk->lock_directory(disk, path) : error;
    if (lock < 0)
        problem_set(problem, "cannot salvage into %s: %s; name a new directory", path,
                    strerror(-lock));
    return MAX(lock, -1);
}

bool data_dir_salvage(struct disk *disk, const char *path, const char *new_path,
                      struct inspector *report, struct problem *problem)
{
    int lock = disk->lock_directory(disk, path);

    if (lock == -EWOULDBLOCK)
        return problem_set(problem, "%s is in use by a running muster; stop that first", path);
    if (lock < 0)
        return directory_problem(problem, "open", path, lock);
    int new_lock = make_empty_directory(disk, new_path, problem);
    bool is_done = new_lock >= 0 && copy(disk, path, new_path, new_lock, report, problem);
    if (new_lock >= 0)
        disk->close(disk, new_lock);
    disk->close(disk, lock);
    return is_done;
}
