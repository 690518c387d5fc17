/* Appends and group commit. Frames gather in memory while a sync runs, then go out in one write. */
#include <assert.h>
#include <errno.h>

#include "storage/journal/state.h"

constexpr size_t KEPT_PENDING_SIZE = 256 * 1024;
constexpr size_t MOST_APPEND_SIZE = 1 << 30;
constexpr int64_t LEAST_RESERVE_SIZE = 16 * 1024;
constexpr int64_t LEAST_DRAW_SIZE = 4096;

/* A tombstone is smaller than its entry, so the file's own size pays for any deletions and for a
 * copy of what they leave. The rest is for changes that leave the live entries as large. */
int64_t journal_reserve_size(const struct journal *journal, int64_t file_size)
{
    return file_size + file_size / 4 + LEAST_RESERVE_SIZE + journal->owed_bytes;
}

static int64_t pending_end(const struct journal *journal)
{
    return journal->file.written + (int64_t)journal->pending.bytes.size;
}

static int fill_reserve(struct journal *journal, int64_t file_size)
{
    int64_t size = journal_reserve_size(journal, file_size);
    int error = journal->reserve.size >= size ? 0 : reserve_fill(&journal->reserve, size);

    journal->lacks_room |= disk_lacks_room(error);
    return error;
}

void journal_refill_reserve(struct journal *journal)
{
    int64_t size = journal_reserve_size(journal, pending_end(journal));

    if (journal->reserve.size < size)
        (void)reserve_fill(&journal->reserve, size);
}

int journal_keep_reserve(struct journal *journal, int64_t owed_bytes)
{
    journal->owed_bytes = owed_bytes;
    return fill_reserve(journal, pending_end(journal));
}

void journal_open_reserve(struct journal *journal)
{
    journal->reserve_openings++;
}

void journal_close_reserve(struct journal *journal)
{
    assert(journal->reserve_openings > 0);
    journal->reserve_openings--;
}

static int make_room(struct journal *journal, int64_t end, bool may_draw)
{
    struct journal_file *file = &journal->file;
    struct reserve *reserve = &journal->reserve;
    int error = may_draw ? 0 : fill_reserve(journal, end);

    if (error != 0 || end <= file->reserved)
        return error;
    error = reserve_extend_file(journal->disk, file->fd, &file->reserved, end);
    journal->lacks_room |= disk_lacks_room(error);
    if (!may_draw || !disk_lacks_room(error))
        return error;
    /* Each draw leads to a scan of the journal, so it takes more than is needed now. */
    int64_t goal = end + end / 32;
    while (disk_lacks_room(error) &&
           reserve_shrink(reserve, reserve->size - (goal - file->reserved) - LEAST_DRAW_SIZE))
        error = reserve_extend_file(journal->disk, file->fd, &file->reserved, goal);
    return reserve_extend_file(journal->disk, file->fd, &file->reserved, end);
}

int journal_append(struct journal *journal, const struct journal_entry *entries, size_t count)
{
    size_t size = FRAME_HEADER_SIZE;
    bool only_removes = true;

    assert(journal->is_replayed && count > 0);
    for (size_t i = 0; i < count; i++) {
        size += journal_entry_size(&entries[i]);
        only_removes &= bytes_is_null(entries[i].value);
    }
    if (size > MOST_APPEND_SIZE)
        return -EFBIG;
    if (journal->write_error != 0)
        return journal->write_error;

    int error = make_room(journal, pending_end(journal) + (int64_t)size,
                          only_removes || journal->reserve_openings > 0);
    if (error != 0)
        return directory_note_write(journal->dir, error);
    frames_add(&journal->pending, entries, count);
    return 0;
}

static void write_pending(struct journal *journal)
{
    struct journal_file *file = &journal->file;

    if (journal->pending.bytes.size == 0)
        return;
    journal->write_error =
        frames_write(&journal->pending, journal->disk, file->fd, &file->written, file->synced);
    /* What the reserve has paid for does not show that there is room again. */
    if (journal->write_error != 0 ||
        (!journal->lacks_room &&
         journal->reserve.size >= journal_reserve_size(journal, file->written)))
        directory_note_write(journal->dir, journal->write_error);
    if (journal->write_error == 0 && journal->pending.bytes.capacity > KEPT_PENDING_SIZE)
        buffer_free(&journal->pending.bytes);
}

int journal_sync_file(struct journal *journal)
{
    struct disk *disk = journal->disk;
    int error = disk->sync(disk, journal->file.fd);

    if (error == 0 && journal->sync.replaced_fd >= 0)
        error = disk->rename(disk, journal->next_path, journal->path);
    if (error == 0 && !journal->is_named_durably) {
        struct paths paths = {0};
        directory_add_own_paths(journal->dir, &paths);
        error = directory_sync(journal->dir, &paths);
        paths_free(&paths);
        journal->is_named_durably = error == 0;
    }
    return error;
}

static void run_sync(struct job *job)
{
    struct journal *journal = CONTAINER_OF(job, struct journal, sync.job);

    journal->sync.error = journal_sync_file(journal);
    if (journal->sync.replaced_fd >= 0)
        journal->disk->close(journal->disk, journal->sync.replaced_fd);
    journal->sync.replaced_fd = -1;
}

static void finish_sync(struct job *job)
{
    struct journal *journal = CONTAINER_OF(job, struct journal, sync.job);

    journal->sync.is_running = false;
    if (journal->sync.error != 0) {
        directory_halt(journal->dir, JOURNAL_NAME, journal->sync.error);
        return;
    }
    journal->dir->counts.journal_syncs++;
    journal->file.synced = journal->sync.end;
    journal->synced = journal->origin + journal->sync.end;
    journal->durable = MAX(journal->durable, journal->synced);
    if (journal->compaction.stage == COMPACTION_RENAMING)
        journal->compaction.stage = COMPACTION_IDLE;
}

void journal_sync_now(struct journal *journal)
{
    journal->sync.end = journal->file.written;
    run_sync(&journal->sync.job);
    finish_sync(&journal->sync.job);
}

static void start_sync_if_needed(struct journal *journal)
{
    struct executor *executor = journal->dir->options.executor;
    int64_t written = journal->origin + journal->file.written;
    int64_t wanted = journal->dir->options.fsync ? written : MIN(written, journal->wanted_synced);

    if (journal->synced >= wanted && journal->compaction.stage != COMPACTION_RENAMING)
        return;
    journal->sync.is_running = true;
    journal->sync.end = journal->file.written;
    journal->sync.job = (struct job){.run = run_sync, .done = finish_sync};
    executor->submit(executor, LANE_JOURNAL_SYNC, &journal->sync.job);
}

static void write_and_sync(struct journal *journal)
{
    bool is_lenient = !journal->dir->options.fsync;

    if (is_lenient || !journal->sync.is_running)
        write_pending(journal);
    if (is_lenient && journal->compaction.stage != COMPACTION_RENAMING)
        journal->durable = journal->origin + journal->file.written;
    if (!journal->sync.is_running)
        start_sync_if_needed(journal);
}

void journal_flush(struct journal *journal)
{
    if (journal->lacks_room && !journal->dir->has_halted && !journal->sync.is_running &&
        journal->compaction.stage == COMPACTION_IDLE) {
        write_pending(journal);
        journal_compact_now(journal);
        journal->lacks_room = false;
    }
    if (journal->dir->has_halted)
        return;
    journal_refill_reserve(journal);
    bool is_in_use =
        journal->pending.bytes.size > 0 || journal->compaction.stage != COMPACTION_IDLE;
    if (is_in_use && !journal->sync.is_running)
        journal_tend_compaction(journal);
    write_and_sync(journal);
}

void journal_settle(struct journal *journal)
{
    struct executor *executor = journal->dir->options.executor;

    executor->drain(executor);
    journal_request_sync(journal);
    if (journal->dir->has_halted)
        return;
    if (journal->compaction.stage == COMPACTION_READY)
        journal_tend_compaction(journal);
    write_and_sync(journal);
    executor->drain(executor);
}

void journal_request_sync(struct journal *journal)
{
    journal->wanted_synced = (int64_t)journal_end(journal);
}

uint64_t journal_end(const struct journal *journal)
{
    return (uint64_t)(journal->origin + journal->file.written) + journal->pending.bytes.size;
}

uint64_t journal_durable(const struct journal *journal)
{
    return (uint64_t)journal->durable;
}

uint64_t journal_synced(const struct journal *journal)
{
    return (uint64_t)journal->synced;
}

uint64_t journal_size(const struct journal *journal)
{
    return (uint64_t)journal->file.written;
}
