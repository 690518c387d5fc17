#include "broker/cluster/contents.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#include "broker/cluster/producers_snapshot.h"
#include "broker/cluster/replicas.h"
#include "protocol/codec/decode.h"
#include "protocol/codec/encode.h"

static void note_durable(void *owner)
{
    struct partition *partition = owner;
    partition->durable_offset = log_durable_offset(partition->contents->log);
    partition_raise_watermark(partition);
}

static void save_state(void *owner, struct buffer *out)
{
    const struct contents *contents = ((struct partition *)owner)->contents;
    struct buffer producers = {0};
    producers_save(&contents->producers, &producers);
    struct contents_state state = {.compacted_offset = contents->compacted_offset,
                                   .tombstones_due_ms = contents->tombstones_due_ms,
                                   .ages = contents->ages.marks,
                                   .producers = buffer_bytes(&producers),
                                   .transactions_end = contents->producers.transactions_end};
    message_encode(&contents_state_schema, 0, &state, out, NULL);
    buffer_free(&producers);
}

struct logs *contents_new_logs(const struct env *env, struct data_dir *data_dir,
                               struct executor *executor)
{
    return logs_new(&(struct logs_options){.data_dir = data_dir,
                                           .executor = executor,
                                           .memory_limit = env->settings->log_memory_limit_bytes,
                                           .checkpoint_bytes = env->settings->log_checkpoint_bytes,
                                           .durable = note_durable,
                                           .save_state = save_state});
}

static void add_contents(struct partition *partition)
{
    struct cluster *cluster = partition->topic->cluster;
    struct contents *contents = xcalloc(1, sizeof *contents);
    contents->partition = partition;
    contents->producers.quota = &cluster->producer_quota;
    contents->log = log_open(cluster->logs, partition->topic->id, partition->index, partition);
    partition->contents = contents;
    partition->producers = &contents->producers;
    DL_APPEND(cluster->contents, contents);
}

void contents_free(struct contents *contents)
{
    DL_DELETE(contents->partition->topic->cluster->contents, contents);
    producers_clear(&contents->producers);
    ages_free(&contents->ages);
    free(contents);
}

struct contents *partition_open(struct partition *partition)
{
    const struct env *env = partition->topic->cluster->env;
    if (partition->contents == NULL)
        add_contents(partition);
    producers_expire(partition->producers,
                     env->clock->real_ms - env->settings->producer_id_expiration_ms);
    return partition->contents;
}

/* After the log's bounds have changed other than by an append. */
static void follow_bounds(struct partition *partition)
{
    struct contents *contents = partition->contents;
    struct cluster *cluster = partition->topic->cluster;
    int64_t start = partition->log_start_offset = log_start_offset(contents->log);
    int64_t end = partition->log_end_offset = log_end_offset(contents->log);
    partition->durable_offset = log_durable_offset(contents->log);
    assert(start <= end && partition->durable_offset <= end);
    partition->high_watermark = MAX(start, MIN(partition->high_watermark, end));
    for (int32_t i = 0; i < partition->replicas.count; i++)
        if (partition->replica_ends[i] != KEEPS_UP)
            partition->replica_ends[i] = MAX(start, MIN(partition->replica_ends[i], end));

    contents->compacted_offset = MIN(contents->compacted_offset, end);
    aborted_drop_before(&contents->producers.aborted, MAX(start, contents->compacted_offset));
    producers_settle(&contents->producers, partition->high_watermark);
    ages_trim(&contents->ages, start, end);
    cluster->journal_position = store_position(cluster->env->store);
    partition_raise_watermark(partition);
}

struct replay {
    struct producers *producers;
    int64_t end_offset;
    int64_t now_ms;
};

static bool replay_batch(void *context, const struct batch *batch)
{
    struct replay *replay = context;
    if (batch_last_offset(&batch->header) >= replay->end_offset)
        return false;
    producers_apply(replay->producers, batch, replay->now_ms);
    return true;
}

/* NULL if there is no checkpoint that can be used. */
static const struct contents_state *checkpoint_state(const struct log *log, struct arena *arena)
{
    struct bytes stored = log_last_checkpoint(log).state;
    return bytes_is_null(stored) ? NULL : message_decode(&contents_state_schema, 0, stored, arena);
}

/* Sets `producers` to what follows from the batches below an offset. It starts from the checkpoint
 * if the log still reaches back to that, and otherwise from what was kept with the log's start. */
static int derive_producers(const struct contents *contents, int64_t end_offset,
                            struct producers *producers)
{
    struct log *log = contents->log;
    struct arena arena = {};
    int64_t now_ms = contents_env(contents)->clock->real_ms;
    const struct contents_state *state = checkpoint_state(log, &arena);
    int64_t from = log_last_checkpoint(log).offset;
    producers_clear(producers);
    if (state == NULL || from < log_start_offset(log) || from > end_offset ||
        !producers_load(producers, state->producers, now_ms)) {
        from = log_start_offset(log);
        (void)producers_load(producers, log_start_state(log), now_ms); /* Or none are known. */
    }
    arena_free(&arena);
    return log_scan(log, from, replay_batch, &(struct replay){producers, end_offset, now_ms});
}

static int rebuild(struct contents *contents)
{
    int error = derive_producers(contents, INT64_MAX, &contents->producers);
    follow_bounds(contents->partition);
    return error;
}

static void load_checkpoint(struct contents *contents)
{
    struct arena arena = {};
    const struct contents_state *state = checkpoint_state(contents->log, &arena);
    int64_t offset =
        state != NULL ? log_last_checkpoint(contents->log).offset : log_start_offset(contents->log);
    if (state != NULL) {
        contents->compacted_offset = state->compacted_offset;
        contents->tombstones_due_ms = state->tombstones_due_ms;
        contents->ages = ages_copy(state->ages);
        contents->producers.transactions_end =
            state->transactions_end >= 0 ? state->transactions_end : offset;
    }
    /* Nothing says how old the later records are, so they count as young. */
    ages_note(&contents->ages, contents_env(contents)->clock, offset);
    arena_free(&arena);
}

bool partition_recover(struct partition *partition, struct problem *problem)
{
    const struct topic *topic = partition->topic;
    if (!logs_holds(topic->cluster->logs, topic->id, partition->index))
        return true;
    add_contents(partition);
    partition->high_watermark = log_durable_offset(partition->contents->log);
    load_checkpoint(partition->contents);
    int error = rebuild(partition->contents);
    return error == 0 || problem_set(problem, "cannot read the records of %s-%d: %s",
                                     topic->name.data, partition->index, strerror(-error));
}

static bool lower_to_batch(void *context, const struct batch *batch)
{
    int64_t *offset = context;
    *offset = MIN(*offset, batch->header.base_offset);
    return false;
}

int64_t partition_cut_offset(const struct partition *partition, int64_t offset)
{
    /* A log that cannot be read cannot be truncated either, and that is reported. */
    if (offset < partition->log_end_offset)
        (void)log_scan(partition->contents->log, offset, lower_to_batch, &offset);
    return offset;
}

int partition_truncate(struct partition *partition, int64_t offset)
{
    int error = log_truncate(partition->contents->log, offset);
    return error != 0 ? error : rebuild(partition->contents);
}

/* Only a start after a crash, or a truncation, would miss the batches below `offset`. */
static bool needs_start_state(const struct partition *partition, int64_t offset)
{
    bool passes_checkpoint = partition->topic->cluster->data_dir != NULL &&
                             log_last_checkpoint(partition->contents->log).offset < offset;
    return partition->producers->by_id != NULL &&
           (passes_checkpoint || partition->topic->replication_factor > 1);
}

static void save_start_state(struct contents *contents, int64_t offset, struct buffer *out)
{
    struct producers then = {.quota = &(struct producer_quota){}};
    bool is_now = offset == contents->partition->log_end_offset;
    /* Records that cannot be read must still be deletable. */
    if (is_now || derive_producers(contents, offset, &then) == 0)
        producers_save_at_start(is_now ? &contents->producers : &then, &contents->producers, out);
    producers_clear(&then);
}

int partition_delete_before(struct partition *partition, int64_t offset)
{
    if (offset <= partition->log_start_offset)
        return 0;
    assert(offset <= partition->high_watermark);
    struct buffer state = {};
    if (needs_start_state(partition, offset))
        save_start_state(partition->contents, offset, &state);
    int error = log_delete_before(partition->contents->log, offset, buffer_bytes(&state));
    buffer_free(&state);
    if (error == 0)
        follow_bounds(partition);
    return error;
}

int64_t partition_size_bytes(const struct partition *partition)
{
    return partition->contents != NULL ? log_size_bytes(partition->contents->log) : 0;
}

int64_t partition_segment_bytes(const struct partition *partition)
{
    const struct topic_config *config = &partition->topic->config;
    return config->internal_segment_bytes > 0 ? config->internal_segment_bytes
                                              : config->segment_bytes;
}

int64_t contents_segment_age_ms(const struct contents *contents,
                                const struct log_segment_info *segment)
{
    const struct clock *clock = contents_env(contents)->clock;
    int64_t since = segment->max_timestamp >= 0 ? segment->max_timestamp : segment->appended_ms;
    return ages_date_for(&contents->ages, clock, segment->end_offset - 1) - since;
}

/* As in Kafka, a segment's age is the span of its timestamps, if it has any. */
static bool is_time_to_roll(const struct partition *partition, int64_t timestamp, int64_t wall_ms)
{
    size_t count = log_segment_count(partition->contents->log);
    if (count == 0)
        return false;
    struct log_segment_info last = log_segment(partition->contents->log, count - 1);
    int64_t age_ms = last.first_timestamp >= 0 ? MAX(timestamp, 0) - last.first_timestamp
                                               : wall_ms - last.created_ms;
    return age_ms > partition->topic->config.segment_ms;
}

static void warn_of_full_memory(const struct partition *partition)
{
    const struct env *env = partition->topic->cluster->env;
    if (env_may_warn(env, SETTING_ID_log_memory_limit_bytes))
        log_warning(
            env->logger,
            "refusing records for %s-%d: memory is full; raise log.memory.limit.bytes, delete "
            "records or topics, or use --data-dir",
            partition->topic->name.data, partition->index);
}

int partition_append(struct partition *partition, struct batch *batch)
{
    struct contents *contents = partition->contents;
    const struct clock *clock = partition->topic->cluster->env->clock;
    assert(partition->leader != NO_NODE);
    batch->header.base_offset = partition->log_end_offset;
    batch->header.leader_epoch = partition->leader_epoch;
    if (ages_note(&contents->ages, clock, partition->log_end_offset) ||
        is_time_to_roll(partition, batch->header.max_timestamp, clock->wall_ms))
        log_roll(contents->log);

    int error =
        log_append(contents->log,
                   &(struct log_append){batch, partition_segment_bytes(partition), clock->wall_ms,
                                        producers_most_saved_bytes(contents->producers.quota)});
    if (error == -ENOMEM)
        warn_of_full_memory(partition);
    if (error != 0)
        return error;
    partition->log_end_offset = batch_last_offset(&batch->header) + 1;
    producers_apply(&contents->producers, batch, clock->real_ms);
    if (log_durable_offset(contents->log) > partition->durable_offset)
        note_durable(partition);
    return 0;
}

enum kafka_error partition_append_marker(struct partition *partition, const struct marker *marker,
                                         bool bumps_epoch, struct write_waiter *waiter)
{
    if (partition->leader == NO_NODE)
        return KAFKA_NOT_LEADER_OR_FOLLOWER;
    if (partition_is_under_min_in_sync(partition))
        return KAFKA_NOT_ENOUGH_REPLICAS;
    enum kafka_error error =
        producers_check_marker(&partition_open(partition)->producers, marker, bumps_epoch);
    if (error != KAFKA_NONE)
        return error;

    char body[MARKER_BODY_SIZE];
    struct batch batch = marker_build(marker, partition->topic->cluster->env->clock->wall_ms, body);
    if (partition_append(partition, &batch) != 0)
        return KAFKA_KAFKA_STORAGE_ERROR;
    partition_await(partition, waiter, partition->log_end_offset, true);
    return KAFKA_NONE;
}
