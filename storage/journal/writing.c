/* Appends and group commit. Frames gather in memory while a sync runs, then go out in one write. */
#include <assert.h>
#include <errno.h>

#include "storage/journal/state.h"

enum {
    ZERO_BLOCK_SIZE = 4096,
    LEAST_RESERVE_STEP = 2 * ZERO_BLOCK_SIZE,
    MOST_RESERVE_STEP = 128 * ZERO_BLOCK_SIZE,
    KEPT_PENDING_SIZE = 256 * 1024,
    MOST_APPEND_SIZE = 1 << 30,
};

static int write_zeroes(struct disk *disk, struct journal_file *file, int64_t size)
{
    char zeroes[ZERO_BLOCK_SIZE] = {0};
    struct iovec parts[MOST_RESERVE_STEP / ZERO_BLOCK_SIZE];
    int count = 0;

    for (int64_t left = size; left > 0; left -= ZERO_BLOCK_SIZE)
        parts[count++] = (struct iovec){zeroes, (size_t)MIN(left, ZERO_BLOCK_SIZE)};
    int error = disk->write(disk, file->fd, file->reserved, parts, count);
    if (error == 0)
        file->reserved += size;
    return error;
}

/* Real zeroes, not fallocate(): a sync over blocks that were written before has no metadata to
 * commit, which makes it several times quicker. */
int journal_reserve(struct disk *disk, struct journal_file *file, int64_t end)
{
    int error = 0;

    while (file->reserved < end && error == 0) {
        int64_t step = MIN(MAX(file->reserved, LEAST_RESERVE_STEP), MOST_RESERVE_STEP);
        error = write_zeroes(disk, file, step);
        if (error == -ENOSPC && end - file->reserved < step)
            error = write_zeroes(disk, file, end - file->reserved);
    }
    return error;
}

int journal_append(struct journal *journal, const struct journal_entry *entries, size_t count)
{
    size_t size = FRAME_HEADER_SIZE;

    assert(journal->is_replayed && count > 0);
    for (size_t i = 0; i < count; i++)
        size += journal_entry_size(&entries[i]);
    if (size > MOST_APPEND_SIZE)
        return -EFBIG;
    if (journal->write_error != 0)
        return journal->write_error;

    int64_t end = journal->file.written + (int64_t)(journal->pending.bytes.size + size);
    int error = journal_reserve(journal->disk, &journal->file, end);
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
        directory_note_write(journal->dir, frames_write(&journal->pending, journal->disk, file->fd,
                                                        &file->written, file->synced));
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
    if (journal->dir->has_halted)
        return;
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
