#include "tests/unit/support/log_rig.h"

#include <check.h>
#include <stdlib.h>

static void ignore_durable(void *owner)
{
}

/* The state is the offset at which it was taken. */
static void save_state(void *owner, struct buffer *state)
{
    struct log_rig *rig = owner;

    store_be64(buffer_extend(state, 8), log_end_offset(rig->log));
}

void log_rig_init(struct log_rig *rig, uint64_t seed)
{
    *rig = (struct log_rig){
        .segment_bytes = 1 << 30,
        .options = {.checkpoint_bytes = 1 << 30,
                    .durable = ignore_durable,
                    .save_state = save_state},
    };
    rig_init(&rig->rig, seed);
}

void log_rig_free(struct log_rig *rig)
{
    log_rig_stop(rig, END_CLEANLY);
    rig_free(&rig->rig);
    buffer_free(&rig->expected);
}

static bool refuse_entry(void *context, const struct journal_entry *entry, struct problem *problem)
{
    return problem_set(problem, "an entry of storage's own reached the visitor");
}

bool log_rig_start(struct log_rig *rig)
{
    struct problem *problem = &rig->rig.problem;

    job_queue_init(&rig->rig.jobs);
    if (!rig->in_memory && !rig_open(&rig->rig))
        return false;
    rig->options.data_dir = rig->rig.dir;
    rig->options.executor = &rig->rig.jobs.executor;
    rig->logs = logs_new(&rig->options);
    if (!rig->in_memory &&
        !journal_replay(data_dir_journal(rig->rig.dir), refuse_entry, NULL, problem))
        return false;
    if (!logs_recover(rig->logs, problem))
        return false;
    rig->log = log_open(rig->logs, RIG_TOPIC, 0, rig);
    logs_delete_unopened(rig->logs);
    return true;
}

void log_rig_stop(struct log_rig *rig, enum ending ending)
{
    rig_begin_ending(&rig->rig, ending);
    if (rig->logs != NULL)
        logs_free(rig->logs);
    rig->logs = NULL;
    rig_finish_ending(&rig->rig, ending);
}

void log_rig_flush(struct log_rig *rig)
{
    logs_flush(rig->logs);
    if (!rig->in_memory)
        journal_flush(data_dir_journal(rig->rig.dir));
}

void log_rig_settle(struct log_rig *rig)
{
    for (log_rig_flush(rig); !job_queue_is_idle(&rig->rig.jobs); log_rig_flush(rig))
        rig->rig.jobs.executor.drain(&rig->rig.jobs.executor);
}

struct expected_batch expected_of(const struct batch *batch)
{
    const struct batch_header *header = &batch->header;

    return (struct expected_batch){header->base_offset, batch_last_offset(header) + 1,
                                   header->max_timestamp, header->producer_id, batch_size(header)};
}

int log_rig_append(struct log_rig *rig, struct log *log, int32_t records, size_t body_size,
                   int64_t timestamp)
{
    char *body = memset(xmalloc(body_size), (int)++rig->last_tag, body_size);
    struct batch batch = {
        .header = {.base_offset = log_end_offset(log),
                   .magic = BATCH_MAGIC,
                   .last_offset_delta = records - 1,
                   .max_timestamp = timestamp,
                   .producer_id = rig->last_tag,
                   .record_count = records},
        .body = {body, body_size},
    };

    batch_seal(&batch);
    int error = log_append(log, &(struct log_append){&batch, rig->segment_bytes, timestamp});
    struct expected_batch expected = expected_of(&batch);
    if (error == 0 && log == rig->log)
        buffer_append(&rig->expected, &expected, sizeof expected);
    free(body);
    return error;
}

static void survey(struct log_rewrite *rewrite, const struct batch *batch)
{
    ck_assert_int_lt(batch_last_offset(&batch->header), rewrite->end_offset);
}

static void filter(struct log_rewrite *rewrite, const struct batch *batch, struct buffer *out)
{
    if (batch->header.producer_id % 3 != 0)
        batch_append_to(batch, out);
}

static void finish_rewrite(struct log_rewrite *rewrite, int error)
{
    struct log_rig *rig = CONTAINER_OF(rewrite, struct log_rig, rewrite);
    size_t kept = 0;

    rig->rewrite_result = error;
    for (size_t i = 0; i < expected_count(&rig->expected); i++) {
        struct expected_batch batch = *expected_at(&rig->expected, i);
        if (error != 0 || batch.base_offset >= rewrite->end_offset || batch.tag % 3 != 0)
            *expected_at(&rig->expected, kept++) = batch;
    }
    rig->expected.size = kept * sizeof(struct expected_batch);
}

bool log_rig_rewrite(struct log_rig *rig)
{
    if (rig->rewrite_result == 1)
        return false;
    rig->rewrite = (struct log_rewrite){log_durable_offset(rig->log), rig->segment_bytes, survey,
                                        filter, finish_rewrite};
    rig->rewrite_result = log_rewrite(rig->log, &rig->rewrite);
    return rig->rewrite_result == 1;
}
