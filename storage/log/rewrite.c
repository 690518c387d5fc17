/* Rewriting a log's sealed segments off the loop, and swapping the result in. */
#include <errno.h>
#include <stdlib.h>

#include "storage/log/state.h"

struct source {
    struct log_file data;
    struct log_segment_info info;
};

struct rewriting {
    struct job job;
    struct log_rewrite *rewrite;
    /* These three are for the loop alone. */
    struct log *log;
    uint64_t shape;
    struct sync_round checkpoint;

    struct log_id id;
    struct logs *logs;
    struct file_cache cache;
    struct paths to_sync;
    int64_t segment_limit;
    int64_t first_number;
    struct source *sources;
    size_t source_count;
    struct segment **outputs;
    size_t output_count;
    struct buffer unwritten; /* The end of the last output. */
    int error;
    int sync_error;
};

static bool may_go_on(struct rewriting *rewriting)
{
    if (rewriting->logs->is_closing)
        rewriting->error = -ECANCELED;
    return rewriting->error == 0;
}

static bool survey_batch(void *context, const struct batch *batch)
{
    struct rewriting *rewriting = context;

    rewriting->rewrite->survey(rewriting->rewrite, batch);
    return may_go_on(rewriting);
}

static void write_out(struct rewriting *rewriting, struct segment *output)
{
    struct iovec part = {rewriting->unwritten.data, rewriting->unwritten.size};

    if (rewriting->error == 0 && part.iov_len > 0)
        rewriting->error = log_file_write(&rewriting->cache, &output->data,
                                          output->now.size - (int64_t)part.iov_len, &part, 1);
    rewriting->unwritten.size = 0;
}

static bool filter_batch(void *context, const struct batch *batch)
{
    struct rewriting *rewriting = context;
    struct segment *output = rewriting->outputs[rewriting->output_count - 1];
    size_t start = rewriting->unwritten.size;

    rewriting->rewrite->filter(rewriting->rewrite, batch, &rewriting->unwritten);
    if (rewriting->unwritten.size > start) {
        struct batch_header header = batch_header_load(rewriting->unwritten.data + start);
        segment_note_batch(output, &header);
    }
    if (rewriting->unwritten.size >= SEQUENTIAL_READ_AHEAD)
        write_out(rewriting, output);
    return may_go_on(rewriting);
}

/* The source has a cache of its own, so that opening an output can never close it. */
static void scan_source(struct rewriting *rewriting, struct source *source, batch_visitor *visit)
{
    struct file_cache cache = {.disk = rewriting->cache.disk};
    int result = segment_scan(
        log_file_window(&cache, &source->data, source->info.size_bytes, SEQUENTIAL_READ_AHEAD), 0,
        visit, rewriting);

    file_cache_free(&cache);
    if (result < 0)
        rewriting->error = result;
}

static struct segment *output_for(struct rewriting *rewriting, const struct log_segment_info *info)
{
    size_t count = rewriting->output_count;
    struct segment *last = count > 0 ? rewriting->outputs[count - 1] : NULL;

    if (last != NULL &&
        (last->now.size == 0 || last->now.size + info->size_bytes <= rewriting->segment_limit))
        return last;
    last =
        segment_new(rewriting->logs->directory, rewriting->id,
                    rewriting->first_number + (int64_t)count, info->base_offset, info->created_ms);
    last->is_sealed = true;
    return rewriting->outputs[rewriting->output_count++] = last;
}

static void filter_source(struct rewriting *rewriting, struct source *source)
{
    struct segment *output = output_for(rewriting, &source->info);

    scan_source(rewriting, source, filter_batch);
    write_out(rewriting, output);
    if (rewriting->error == 0)
        rewriting->error = segment_write_index(&rewriting->cache, output);
    file_cache_free(&rewriting->cache);
    output->now.end_offset = source->info.end_offset;
    output->now.appended_ms = source->info.appended_ms;
    output->checked = output->now;
    output->synced = output->now.size;
}

static void add_output_paths(const struct rewriting *rewriting, struct paths *paths)
{
    for (size_t i = 0; i < rewriting->output_count; i++) {
        const struct segment *output = rewriting->outputs[i];
        if (output->data.exists)
            paths_add(paths, xstrdup(output->data.path));
        if (output->index.exists)
            paths_add(paths, xstrdup(output->index.path));
    }
}

static void run(struct job *job)
{
    struct rewriting *rewriting = CONTAINER_OF(job, struct rewriting, job);

    for (size_t i = 0; i < rewriting->source_count && may_go_on(rewriting); i++)
        scan_source(rewriting, &rewriting->sources[i], survey_batch);
    for (size_t i = 0; i < rewriting->source_count && may_go_on(rewriting); i++)
        filter_source(rewriting, &rewriting->sources[i]);
    if (rewriting->error == 0 && rewriting->logs->dir != NULL) {
        add_output_paths(rewriting, &rewriting->to_sync);
        rewriting->sync_error = directory_sync(rewriting->logs->dir, &rewriting->to_sync);
        rewriting->error = rewriting->sync_error;
    }
}

static int swap_in(struct rewriting *rewriting)
{
    struct log *log = rewriting->log;
    struct catalog_change change = {0};
    struct buffer segments = {0};

    log_unlist_segments(log, 0, rewriting->source_count, &change);
    for (size_t i = 0; i < rewriting->output_count; i++) {
        const struct segment *output = rewriting->outputs[i];
        struct listing listing = segment_listing(output, log->id, &output->checked);
        catalog_add(&change, &listing);
    }
    catalog_add(&change, &(struct listing){CATALOG_NEXT_NUMBER, .number = log->logs->next_number});
    int error = catalog_commit_freeing(&change, log->logs->dir);
    if (error != 0)
        return error;

    if (log->logs->dir != NULL)
        log->logs->dir->counts.log_rewrites++;
    log_drop_segments(log, 0, rewriting->source_count);
    for (size_t i = 0; i < rewriting->output_count; i++)
        log_add_bytes(log, rewriting->outputs[i]->now.size);
    buffer_append(&segments, rewriting->outputs, rewriting->output_count * sizeof(void *));
    buffer_append(&segments, log->segments.data, log->segments.size);
    buffer_free(&log->segments);
    log->segments = segments;
    rewriting->output_count = 0;
    return 0;
}

static void free_rewriting(struct rewriting *rewriting)
{
    for (size_t i = 0; i < rewriting->output_count; i++)
        logs_discard_segment(rewriting->logs, rewriting->outputs[i]);
    for (size_t i = 0; i < rewriting->source_count; i++)
        log_file_free(&rewriting->cache, &rewriting->sources[i].data);
    paths_free(&rewriting->to_sync);
    buffer_free(&rewriting->unwritten);
    free(rewriting->outputs);
    free(rewriting->sources);
    free(rewriting);
}

static bool has_halted(const struct logs *logs)
{
    return logs->dir != NULL && logs->dir->has_halted;
}

static void finish(struct job *job)
{
    struct rewriting *rewriting = CONTAINER_OF(job, struct rewriting, job);
    struct log_rewrite *rewrite = rewriting->rewrite;
    struct log *log = rewriting->log;
    int error = log->shape != rewriting->shape ? -ECANCELED : rewriting->error;

    if (rewriting->sync_error != 0)
        directory_halt(log->logs->dir, "a compacted segment", rewriting->sync_error);
    /* The owner may have dropped batches that only its new state makes redundant. */
    if (error == 0 && (rewriting->checkpoint.fell_short || has_halted(log->logs)))
        error = -EIO;
    if (error == 0)
        error = swap_in(rewriting);
    log->is_rewriting = false;
    free_rewriting(rewriting);
    log_release(log);
    rewrite->done(rewrite, error);
}

bool log_rewrite(struct log *log, struct log_rewrite *rewrite)
{
    struct logs *logs = log->logs;
    size_t count = log_find_segment(log, MIN(rewrite->end_offset, log->durable_offset));

    if (count > 0 && !segment_at(log, count - 1)->is_sealed)
        count--;
    if (count == 0 || log->is_rewriting || logs->is_closing)
        return false;
    rewrite->end_offset = segment_at(log, count - 1)->now.end_offset;

    struct rewriting *rewriting = xmalloc(sizeof *rewriting);
    *rewriting = (struct rewriting){
        .job = {.run = run, .done = finish},
        .rewrite = rewrite,
        .log = log,
        .shape = log->shape,
        .id = log->id,
        .logs = logs,
        .cache.disk = logs->cache.disk,
        .segment_limit = log_segment_limit(log, rewrite->segment_bytes),
        .first_number = logs->next_number,
        .sources = xcalloc(count, sizeof *rewriting->sources),
        .source_count = count,
        .outputs = xcalloc(count, sizeof *rewriting->outputs),
    };
    for (size_t i = 0; i < count; i++)
        rewriting->sources[i] =
            (struct source){log_file_share(&segment_at(log, i)->data), log_segment(log, i)};
    if (logs->dir != NULL) {
        log_add_folder_path(log, &rewriting->to_sync);
        logs_add_root_paths(logs, &rewriting->to_sync);
        log_start_checkpoint(log, &rewriting->checkpoint);
    }
    logs->next_number += (int64_t)count;
    log->is_rewriting = true;
    log->holders++;
    logs->options.executor->submit(logs->options.executor, LANE_BACKGROUND, &rewriting->job);
    return true;
}
