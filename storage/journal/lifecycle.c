/* Opening, replaying, emptying and closing the journal. */
#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "storage/journal/state.h"

static struct journal_reader reader_of(const struct journal *journal, size_t read_ahead)
{
    return (struct journal_reader){
        .file = {journal->file.reserved, NULL, journal->disk, journal->file.fd, read_ahead}};
}

static void free_journal(struct journal *journal)
{
    journal_compaction_abandon(&journal->compaction.work);
    if (journal->file.fd >= 0)
        journal->disk->close(journal->disk, journal->file.fd);
    reserve_close(&journal->reserve);
    buffer_free(&journal->pending.bytes);
    free(journal->path);
    free(journal->next_path);
    free(journal);
}

static bool open_file(struct journal *journal, struct problem *problem)
{
    struct disk *disk = journal->disk;
    int64_t size = disk->size(disk, journal->path);

    journal->file.reserved = MAX(size, 0);
    journal->file.fd = disk->open(disk, journal->path, size == -ENOENT ? DISK_REPLACE : DISK_WRITE);
    if (journal->file.fd < 0)
        return directory_problem(problem, "open", journal->path, journal->file.fd);

    struct journal_reader reader = reader_of(journal, 0);
    enum journal_header header = journal_read_header(&reader, journal->path, problem);
    window_free(&reader.file);
    return header != JOURNAL_HEADER_NEWER;
}

struct journal *journal_open(struct data_dir *dir, struct problem *problem)
{
    struct journal *journal = xmalloc(sizeof *journal);

    *journal = (struct journal){
        .dir = dir,
        .disk = dir->options.disk,
        .path = xasprintf("%s/" JOURNAL_NAME, dir->options.path),
        .next_path = xasprintf("%s/" JOURNAL_NAME ".next", dir->options.path),
        .reserve =
            reserve_open(dir->options.disk, xasprintf("%s/" RESERVE_NAME, dir->options.path)),
        .sync.replaced_fd = -1,
        .compaction.work.to = -1,
    };
    if (open_file(journal, problem))
        return journal;
    free_journal(journal);
    return NULL;
}

void journal_claim_storage_entries(struct journal *journal, journal_visitor *visit, void *context)
{
    journal->visit_storage_entry = visit;
    journal->storage_context = context;
}

static bool visit_frame(struct journal *journal, struct bytes payload, journal_visitor *visit,
                        void *context, struct problem *problem)
{
    struct journal_entry entry;

    while (journal_next_entry(&payload, &entry)) {
        bool is_claimed = entry.type >= FIRST_STORAGE_ENTRY && journal->visit_storage_entry != NULL;
        if (is_claimed ? !journal->visit_storage_entry(journal->storage_context, &entry, problem)
                       : !visit(context, &entry, problem))
            return false;
    }
    return payload.size == 0 || problem_set(problem, "an entry runs past the end of its frame");
}

/* The reader has stopped at the first place with no intact frame. */
static bool check_tail(struct journal *journal, struct journal_reader *reader,
                       struct problem *problem)
{
    int64_t end = reader->position;
    int64_t content_end = window_content_end(&reader->file, end);
    struct bytes payload;

    while (content_end > end && journal_find_frame(reader))
        journal_read_frame(reader, &payload);
    if (reader->file.error != 0)
        return directory_problem(problem, "read", journal->path, reader->file.error);
    /* The header is synced before the first record log is made. */
    if (end < reader->synced || (end == 0 && journal->dir->has_logs))
        return directory_damaged(journal->dir, journal->path, end, problem);

    journal->file.written = end;
    journal->file.synced = reader->synced;
    if (content_end == end)
        return true;
    journal->file.reserved = end;
    reader->file.end = content_end;
    return directory_set_aside(journal->dir, journal->path, &reader->file, end, problem);
}

static bool read_frames(struct journal *journal, struct journal_reader *reader,
                        journal_visitor *visit, void *context, struct problem *problem)
{
    struct bytes payload;

    if (journal_read_header(reader, journal->path, problem) != JOURNAL_HEADER_GOOD)
        return true;
    for (int64_t at = reader->position; journal_read_frame(reader, &payload);
         at = reader->position) {
        if (!visit_frame(journal, payload, visit, context, problem))
            return problem_set(problem, "%s, position %" PRId64 ": %s", journal->path, at,
                               problem->text);
    }
    return true;
}

static bool prepare_to_append(struct journal *journal, struct problem *problem)
{
    struct journal_file *file = &journal->file;
    int error = 0;

    if (file->written == 0) {
        error = journal_write_header(journal->disk, file->fd, 0);
        file->written = JOURNAL_HEADER_SIZE;
        file->reserved = MAX(file->reserved, file->written);
    } else {
        journal->disk->remove(journal->disk, journal->next_path);
    }
    /* What a killed process wrote may be in the page cache alone, and is about to be shown. */
    if (error == 0 && file->written > MAX(file->synced, JOURNAL_HEADER_SIZE)) {
        error = journal_sync_file(journal);
        file->synced = file->written;
    }
    journal->durable = journal->synced = journal->origin + file->written;
    journal->is_replayed = error == 0;
    return error == 0 || directory_problem(problem, "write", journal->path, error);
}

bool journal_replay(struct journal *journal, journal_visitor *visit, void *context,
                    struct problem *problem)
{
    struct journal_reader reader = reader_of(journal, SEQUENTIAL_READ_AHEAD);

    assert(!journal->is_replayed);
    bool is_read = read_frames(journal, &reader, visit, context, problem) &&
                   check_tail(journal, &reader, problem);
    window_free(&reader.file);
    return is_read && prepare_to_append(journal, problem);
}

bool journal_clear(struct journal *journal, struct problem *problem)
{
    struct disk *disk = journal->disk;
    int fd;

    journal_settle(journal);
    fd = journal->file.fd;
    /* The header's mark goes first, or the shorter file would look damaged. */
    int error = journal_write_header(disk, fd, 0);
    if (error == 0)
        error = disk->sync(disk, fd);
    if (error == 0)
        error = disk->truncate(disk, fd, JOURNAL_HEADER_SIZE);
    if (error == 0)
        error = disk->sync(disk, fd);

    journal->origin = (int64_t)journal_end(journal);
    journal->file = (struct journal_file){.fd = fd, .reserved = JOURNAL_HEADER_SIZE};
    journal->pending.bytes.size = 0;
    journal->owed_bytes = 0;
    reserve_shrink(&journal->reserve, 2 * journal_reserve_size(journal, 0));
    journal->write_error = 0;
    journal->compaction.due_size = 0;
    journal->is_replayed = false;
    return error == 0 || directory_problem(problem, "empty", journal->path, error);
}

void journal_close(struct journal *journal)
{
    struct journal_file *file = &journal->file;

    if (journal->is_replayed)
        journal_settle(journal);
    /* Neither step needs a sync: the journal is right with or without them. */
    if (journal->is_replayed && !journal->dir->has_halted) {
        (void)journal_write_header(journal->disk, file->fd, file->synced);
        journal->disk->truncate(journal->disk, file->fd, file->written);
    }
    free_journal(journal);
}
