/* Group syncs and checkpoints. Each is a round: note what the logs hold, sync it off the loop, and
 * then count it as synced, or list it in the journal as checked. */
#include "storage/log/state.h"

/* How far a segment reached when the round began. A log's claims end with one for no segment. */
struct claim {
    struct log *log;
    uint64_t shape;
    struct segment *segment;
    struct summary summary;
    struct bytes state; /* On a checkpoint's last claim. */
    int64_t unchecked_bytes;
};

void log_add_folder_path(const struct log *log, struct paths *paths)
{
    paths_add(paths, catalog_folder_path(log->logs->directory, log->id.topic));
}

void logs_add_root_paths(const struct logs *logs, struct paths *paths)
{
    paths_add(paths, xasprintf("%s/" LOGS_NAME, logs->directory));
    paths_add(paths, xstrdup(logs->directory));
}

static int64_t settled_size(const struct sync_round *round, const struct segment *segment)
{
    return round->is_checkpoint ? segment->checked.size : segment->synced;
}

/* Returns whether one of the files may be so new that its name needs a sync. */
static bool claim_segment(struct sync_round *round, struct log *log, struct segment *segment)
{
    struct claim claim = {log, log->shape, segment, segment->now};
    bool has_index =
        round->is_checkpoint && segment->now.index_count > segment->checked.index_count;

    buffer_append(&round->claims, &claim, sizeof claim);
    if (segment->synced < segment->now.size)
        paths_add(&round->paths, xstrdup(segment->data.path));
    if (has_index)
        paths_add(&round->paths, xstrdup(segment->index.path));
    return segment->synced == 0 || (has_index && segment->checked.index_count == 0);
}

static void claim_log(struct sync_round *round, struct log *log, struct claim last)
{
    bool has_new_names = false;

    for (size_t i = log_segment_count(log); i-- > 0;) {
        struct segment *segment = segment_at(log, i);
        if (settled_size(round, segment) < segment->now.size)
            has_new_names |= claim_segment(round, log, segment);
        else if (segment->now.size > 0)
            break;
    }
    if (has_new_names)
        log_add_folder_path(log, &round->paths);
    round->has_new_names |= has_new_names;

    last.log = log;
    last.shape = log->shape;
    last.summary.end_offset = log->end_offset;
    log->holders++;
    buffer_append(&round->claims, &last, sizeof last);
}

static void run_round(struct job *job)
{
    struct sync_round *round = CONTAINER_OF(job, struct sync_round, job);

    round->error = directory_sync(round->logs->dir, &round->paths);
}

static void count_as_synced(const struct claim *first, const struct claim *last)
{
    struct log *log = last->log;

    for (const struct claim *claim = first; claim < last; claim++)
        claim->segment->synced = MAX(claim->segment->synced, claim->summary.size);
    /* Fetches stop at the durable offset, so they will look for it. */
    if (first < last)
        log_add_landmark(log, first->segment,
                         (struct place){first->summary.end_offset, first->summary.size});
    log->synced_offset = MAX(log->synced_offset, last->summary.end_offset);
    log_enqueue(log, QUEUE_TO_ANNOUNCE);
}

static bool list_as_checked(const struct claim *first, const struct claim *last)
{
    struct log *log = last->log;
    struct catalog_change change = {0};

    for (const struct claim *claim = first; claim < last; claim++) {
        struct listing listing = segment_listing(claim->segment, log->id, &claim->summary);
        catalog_add(&change, &listing);
    }
    catalog_add(&change,
                &(struct listing){CATALOG_STATE, .log = log->id, .offset = last->summary.end_offset,
                                  .state = last->state});
    if (catalog_commit(&change, log->logs->dir) != 0)
        return false;
    for (const struct claim *claim = first; claim < last; claim++)
        claim->segment->checked = claim->summary;
    log->checkpoint.offset = last->summary.end_offset;
    bytes_replace(&log->checkpoint.state, last->state);
    return true;
}

static void finish_log(struct sync_round *round, const struct claim *first,
                       const struct claim *last)
{
    struct log *log = last->log;

    if (log->shape == last->shape) {
        count_as_synced(first, last);
        if (!round->is_checkpoint || list_as_checked(first, last))
            return;
    }
    round->fell_short = true;
    if (log->is_open) {
        log_enqueue(log, round->is_checkpoint ? QUEUE_TO_CHECKPOINT : QUEUE_TO_SYNC);
        log->unchecked_bytes += last->unchecked_bytes;
        /* Try again soon, unless the disk is what failed. */
        if (log->shape != last->shape)
            log->logs->unchecked_bytes += last->unchecked_bytes;
    }
}

static void finish_round(struct job *job)
{
    struct sync_round *round = CONTAINER_OF(job, struct sync_round, job);
    const struct claim *claims = (const struct claim *)round->claims.data;
    const struct claim *first = claims;

    if (round->error != 0)
        directory_halt(round->logs->dir, "the record logs", round->error);
    for (size_t i = 0; i < round->claims.size / sizeof *claims; i++) {
        if (claims[i].segment != NULL)
            continue;
        if (!round->logs->dir->has_halted)
            finish_log(round, first, &claims[i]);
        bytes_free(claims[i].state);
        log_release(claims[i].log);
        first = &claims[i + 1];
    }
    paths_free(&round->paths);
    buffer_free(&round->claims);
    round->is_running = round->has_new_names = false;
}

static void start_round(struct sync_round *round, enum lane lane)
{
    struct executor *executor = round->logs->options.executor;

    if (round->claims.size == 0)
        return;
    if (round->has_new_names)
        logs_add_root_paths(round->logs, &round->paths);
    round->logs->dir->counts.log_checkpoints += round->is_checkpoint;
    round->logs->dir->counts.log_syncs += !round->is_checkpoint;
    round->is_running = true;
    round->job = (struct job){.run = run_round, .done = finish_round};
    executor->submit(executor, lane, &round->job);
}

void logs_start_sync(struct logs *logs)
{
    struct log *log;

    if (logs->sync.is_running)
        return;
    while ((log = logs->queues[QUEUE_TO_SYNC]) != NULL) {
        log_dequeue(log, QUEUE_TO_SYNC);
        claim_log(&logs->sync, log, (struct claim){0});
    }
    start_round(&logs->sync, LANE_LOG_SYNC);
}

static bool write_indexes(struct log *log)
{
    for (size_t i = 0; i < log_segment_count(log); i++) {
        if (segment_write_index(&log->logs->cache, segment_at(log, i)) != 0)
            return false;
    }
    return true;
}

static void claim_checkpoint(struct sync_round *round, struct log *log)
{
    struct buffer state = {0};

    if (!log->is_open || !write_indexes(log)) {
        round->fell_short = true;
        return;
    }
    log_dequeue(log, QUEUE_TO_CHECKPOINT);
    log->logs->options.save_state(log->owner, &state);
    claim_log(round, log,
              (struct claim){.state = bytes_dup(buffer_bytes(&state)),
                             .unchecked_bytes = log->unchecked_bytes});
    log->unchecked_bytes = 0;
    buffer_free(&state);
}

void logs_start_checkpoint(struct logs *logs)
{
    struct log *log, *next;

    if (logs->checkpoint.is_running)
        return;
    logs->checkpoint = (struct sync_round){.logs = logs, .is_checkpoint = true};
    DL_FOREACH_SAFE2 (logs->queues[QUEUE_TO_CHECKPOINT], log, next,
                      queues[QUEUE_TO_CHECKPOINT].next)
        claim_checkpoint(&logs->checkpoint, log);
    logs->unchecked_bytes = 0;
    start_round(&logs->checkpoint, LANE_BACKGROUND);
}

void log_start_checkpoint(struct log *log, struct sync_round *round)
{
    *round = (struct sync_round){.logs = log->logs, .is_checkpoint = true};
    claim_checkpoint(round, log);
    start_round(round, LANE_BACKGROUND);
}
