/* The set of all record logs: its table, its turn, and its end. */
#include <assert.h>
#include <stdlib.h>

#include "storage/log/state.h"

struct logs *logs_new(const struct logs_options *options)
{
    struct logs *logs = xcalloc(1, sizeof *logs);

    logs->options = *options;
    logs->dir = options->data_dir;
    logs->sync.logs = logs;
    if (logs->dir != NULL) {
        logs->directory = logs->dir->options.path;
        logs->cache.disk = logs->dir->options.disk;
        journal_claim_storage_entries(logs->dir->journal, logs_take_listing, logs);
    }
    return logs;
}

static struct log *find(const struct logs *logs, struct log_id id)
{
    struct log *log;

    HASH_FIND(hh, logs->table, &id, sizeof id, log);
    return log;
}

bool logs_holds(const struct logs *logs, struct uuid topic_id, int32_t partition)
{
    return find(logs, (struct log_id){topic_id, partition}) != NULL;
}

struct log *logs_find_or_add(struct logs *logs, struct log_id id)
{
    struct log *log = find(logs, id);
    if (log == NULL) {
        log = xmalloc(sizeof *log);
        *log = (struct log){.id = id, .logs = logs, .holders = 1};
        HASH_ADD(hh, logs->table, id, sizeof id, log);
    }
    return log;
}

struct log *log_open(struct logs *logs, struct uuid topic_id, int32_t partition, void *owner)
{
    struct log *log = logs_find_or_add(logs, (struct log_id){topic_id, partition});

    assert(!log->is_open);
    log->is_open = true;
    log->owner = owner;
    return log;
}

void log_enqueue(struct log *log, enum log_queue queue)
{
    if (log->queues[queue].prev == NULL)
        DL_APPEND2(log->logs->queues[queue], log, queues[queue].prev, queues[queue].next);
}

void log_dequeue(struct log *log, enum log_queue queue)
{
    if (log->queues[queue].prev != NULL)
        DL_DELETE2(log->logs->queues[queue], log, queues[queue].prev, queues[queue].next);
    log->queues[queue].prev = NULL;
}

void log_release(struct log *log)
{
    if (--log->holders == 0)
        free(log);
}

void log_forget(struct log *log)
{
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        log_dequeue(log, queue);
    for (size_t i = 0; i < log_segment_count(log); i++)
        segment_free(&log->logs->cache, segment_at(log, i));
    buffer_free(&log->segments);
    bytes_free(log->checkpoint.state);
    bytes_free(log->start_state);
    log_add_bytes(log, -log->size_bytes);
    HASH_DELETE(hh, log->logs->table, log);
    log->is_open = false;
    log->shape++;
    log_release(log);
}

void logs_delete_unopened(struct logs *logs)
{
    struct log *log, *next;

    HASH_ITER (hh, logs->table, log, next) {
        if (!log->is_open)
            log_delete(log);
    }
}

static void run_sweep(struct job *job)
{
    struct sweep *sweep = CONTAINER_OF(job, struct sweep, job);

    /* What stays is unlisted, so the next start removes it. */
    for (size_t i = 0; i < paths_count(&sweep->paths); i++)
        sweep->disk->remove(sweep->disk, paths_items(&sweep->paths)[i]);
}

static void free_sweep(struct job *job)
{
    struct sweep *sweep = CONTAINER_OF(job, struct sweep, job);

    paths_free(&sweep->paths);
    free(sweep);
}

void logs_discard(struct logs *logs, const char *path)
{
    if (logs->sweep == NULL) {
        logs->sweep = xmalloc(sizeof *logs->sweep);
        *logs->sweep = (struct sweep){{.run = run_sweep, .done = free_sweep}, logs->cache.disk};
    }
    paths_add(&logs->sweep->paths, xstrdup(path));
    logs->sweep->unlisted_at = journal_end(logs->dir->journal);
    journal_request_sync(logs->dir->journal);
}

static void start_sweep_if_safe(struct logs *logs)
{
    struct executor *executor = logs->options.executor;

    if (logs->sweep != NULL && journal_synced(logs->dir->journal) >= logs->sweep->unlisted_at) {
        executor->submit(executor, LANE_BACKGROUND, &logs->sweep->job);
        logs->sweep = NULL;
    }
}

static bool announce(struct logs *logs)
{
    struct buffer ready = {0};
    struct log *log, *next;

    /* The callbacks may append to any log or delete it, so they run after the walk. */
    DL_FOREACH_SAFE2 (logs->queues[QUEUE_TO_ANNOUNCE], log, next, queues[QUEUE_TO_ANNOUNCE].next) {
        if (log->listed_at > journal_durable(logs->dir->journal))
            continue;
        log_dequeue(log, QUEUE_TO_ANNOUNCE);
        int64_t offset = logs->dir->options.fsync ? log->synced_offset : log->end_offset;
        if (offset > log->durable_offset) {
            log->durable_offset = offset;
            log->holders++;
            buffer_append(&ready, &log, sizeof log);
        }
    }
    size_t count = ready.size / sizeof log;
    for (size_t i = 0; i < count; i++) {
        log = ((struct log **)ready.data)[i];
        if (log->is_open)
            logs->options.durable(log->owner);
        log_release(log);
    }
    buffer_free(&ready);
    return count > 0;
}

bool logs_flush(struct logs *logs)
{
    if (logs->dir == NULL || logs->dir->has_halted)
        return false;
    if (logs->unchecked_bytes >= logs->options.checkpoint_bytes)
        logs_start_checkpoint(logs);
    if (logs->queues[QUEUE_TO_ANNOUNCE] != NULL || logs->sweep != NULL)
        journal_flush(logs->dir->journal);
    start_sweep_if_safe(logs);
    logs_start_sync(logs);
    return announce(logs);
}

static void finish_on_disk(struct logs *logs)
{
    struct executor *executor = logs->options.executor;

    if (!logs->is_recovered || logs->dir->has_halted)
        return;
    logs_start_checkpoint(logs);
    executor->drain(executor);
    if (logs->sweep != NULL)
        journal_settle(logs->dir->journal);
    start_sweep_if_safe(logs);
    executor->drain(executor);
}

void logs_free(struct logs *logs)
{
    logs->is_closing = true;
    logs->options.executor->drain(logs->options.executor);
    if (logs->dir != NULL) {
        finish_on_disk(logs);
        journal_claim_storage_entries(logs->dir->journal, NULL, NULL);
    }
    if (logs->sweep != NULL)
        free_sweep(&logs->sweep->job);
    while (logs->table != NULL)
        log_forget(logs->table);
    file_cache_free(&logs->cache);
    free(logs);
}
