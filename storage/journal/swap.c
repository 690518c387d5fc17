/* When the journal is compacted, and how writes move to the new file without a pause. */
#include "storage/journal/state.h"

#include <assert.h>

/* The loop copies what arrived during a compaction once it is this little. */
constexpr int MOST_COPIED_ON_LOOP = 256 * 1024;
constexpr int MOST_CATCH_UP_ROUNDS = 8;

static void run_round(struct job *job)
{
    struct journal *journal = CONTAINER_OF(job, struct journal, compaction.job);
    struct journal_compaction *work = &journal->compaction.work;

    journal->compaction.error =
        work->to < 0 ? journal_compaction_run(work) : journal_compaction_catch_up(work);
}

/* Waits for the file to grow again, so that the cost of scans stays in proportion to appends. */
static void end_without_swap(struct journal *journal, int error)
{
    int64_t size = journal->file.written;

    if (error != 0)
        directory_warn(journal->dir, "cannot compact %s: %s; will try again later", journal->path,
                       strerror(-error));
    journal_compaction_abandon(&journal->compaction.work);
    journal->compaction.stage = COMPACTION_IDLE;
    journal->compaction.due_size = MAX(2 * journal->compaction.work.live_bytes, size + size / 4);
}

static void finish_round(struct job *job)
{
    struct journal *journal = CONTAINER_OF(job, struct journal, compaction.job);
    struct executor *executor = journal->dir->options.executor;
    struct journal_compaction *work = &journal->compaction.work;

    if (journal->compaction.error != 0 || work->to < 0) {
        end_without_swap(journal, journal->compaction.error);
    } else if (journal->file.written - work->copied > MOST_COPIED_ON_LOOP &&
               journal->compaction.rounds++ < MOST_CATCH_UP_ROUNDS) {
        work->from_end = journal->file.written;
        executor->submit(executor, LANE_BACKGROUND, job);
    } else {
        journal->compaction.stage = COMPACTION_READY;
    }
}

static struct journal_compaction work_for(const struct journal *journal)
{
    return (struct journal_compaction){
        .disk = journal->disk,
        .from = journal->file.fd,
        .from_end = journal->file.written,
        .to_path = journal->next_path,
        .to = -1,
    };
}

static void start(struct journal *journal)
{
    struct executor *executor = journal->dir->options.executor;

    journal->compaction.stage = COMPACTION_RUNNING;
    journal->compaction.rounds = 0;
    journal->compaction.work = work_for(journal);
    journal->compaction.job = (struct job){.run = run_round, .done = finish_round};
    executor->submit(executor, LANE_BACKGROUND, &journal->compaction.job);
}

static void swap(struct journal *journal)
{
    struct journal_compaction *work = &journal->compaction.work;

    assert(!journal->sync.is_running && work->to >= 0);
    work->from_end = journal->file.written;
    int error = journal_compaction_catch_up(work);
    struct journal_file next = {work->to, work->to_synced, work->to_end, work->to_end};
    if (error == 0)
        error = reserve_extend_file(journal->disk, next.fd, &next.reserved,
                                    next.written + (int64_t)journal->pending.bytes.size);
    if (error != 0) {
        end_without_swap(journal, error);
        return;
    }
    work->to = -1;
    journal->dir->counts.journal_compactions++;
    journal->sync.replaced_fd = journal->file.fd;
    journal->is_named_durably = false;
    journal->origin += journal->file.written - next.written;
    journal->file = next;
    journal->compaction.stage = COMPACTION_RENAMING;
    journal->compaction.due_size = 2 * work->to_synced + work->to_synced / 8;
    /* A journal that is about to grow as large again keeps its reserve. */
    int64_t next_size = MAX(journal->compaction.due_size, journal->dir->options.compaction_bytes);
    if (journal->reserve.size / 2 > journal_reserve_size(journal, MIN(next_size, INT32_MAX)))
        reserve_shrink(&journal->reserve, journal_reserve_size(journal, next.written));
}

void journal_compact_now(struct journal *journal)
{
    struct journal_compaction *work = &journal->compaction.work;

    if (journal->compaction.forced_at == journal_end(journal))
        return;
    journal->compaction.forced_at = journal_end(journal);
    *work = work_for(journal);
    work->reserve = &journal->reserve;
    int error = journal_compaction_run(work);
    if (error != 0 || work->to < 0)
        end_without_swap(journal, error);
    else
        swap(journal);
    if (journal->compaction.stage == COMPACTION_RENAMING)
        journal_sync_now(journal);
}

void journal_tend_compaction(struct journal *journal)
{
    int64_t due_size = MAX(journal->compaction.due_size, journal->dir->options.compaction_bytes);

    if (journal->compaction.stage == COMPACTION_READY)
        swap(journal);
    else if (journal->compaction.stage == COMPACTION_IDLE && journal->file.written >= due_size)
        start(journal);
}
