#include "broker/cluster/compaction.h"

#include <assert.h>
#include <errno.h>
#include <stdckdint.h>
#include <stdlib.h>

#include "broker/cluster/producers_snapshot.h"
#include "protocol/records/builder.h"

struct compaction {
    struct log_rewrite rewrite;
    struct contents *contents; /* For the loop alone. NULL once abandoned. */

    /* Results. */
    int64_t surveyed_offset; /* Where the keys stopped fitting in memory, or INT64_MAX. */
    int64_t tombstones_due_ms;

    struct clock clock; /* Only its times. */
    struct ages ages;
    int64_t compacted_offset;
    int64_t delete_retention_ms;
    int64_t room_for_keys;
    struct latest_offset *latest;
    struct pass_producer *producers;
    struct arena arena;
};

struct latest_offset {
    int64_t offset;
    UT_hash_handle by_key;
};

struct pass_producer {
    int64_t id;
    bool is_remembered;
    int16_t epoch;
    bool has_sequence;          /* Not if a marker began its epoch. */
    int64_t last_batch_offset;  /* Within the pass, as a node crash can take the later ones. */
    bool has_open_records;      /* The pass has met a batch since this producer's last marker. */
    struct int64_array aborted; /* The first and the marker's offset of each, in order. */
    UT_hash_handle by_id;
};

static struct pass_producer *producer_of(struct compaction *pass, int64_t id)
{
    struct pass_producer *producer;
    HASH_FIND(by_id, pass->producers, &id, sizeof id, producer);
    if (producer == NULL) {
        producer = arena_calloc(&pass->arena, 1, sizeof *producer);
        producer->id = id;
        producer->last_batch_offset = -1;
        HASH_ADD(by_id, pass->producers, id, sizeof id, producer);
    }
    return producer;
}

static bool is_aborted(struct compaction *pass, const struct batch_header *header)
{
    if (!batch_has(header, BATCH_TRANSACTIONAL))
        return false;
    struct int64_array bounds = producer_of(pass, header->producer_id)->aborted;
    int32_t low = 0, high = bounds.count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (bounds.items[middle] <= header->base_offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low % 2 == 1;
}

static struct latest_offset *find_latest(const struct compaction *pass, struct bytes key)
{
    struct latest_offset *latest;
    MAP_FIND(by_key, pass->latest, key, latest);
    return latest;
}

static void note_record(struct compaction *pass, const struct record *record)
{
    struct latest_offset *latest = find_latest(pass, record->key);
    if (latest == NULL) {
        struct bytes key = arena_copy(&pass->arena, record->key);
        latest = arena_alloc(&pass->arena, sizeof *latest);
        MAP_ADD(by_key, pass->latest, key, latest);
        pass->room_for_keys -= (int64_t)(sizeof *latest + key.size);
    }
    latest->offset = record->offset;
}

/* A key of many megabytes cannot be compared, so its records all stay. */
static bool has_whole_key(const struct record_reader *reader, const struct record *record)
{
    return record->key.size < reader->most_held_bytes || reader->unpacker.codec == COMPRESSION_NONE;
}

static void survey(struct log_rewrite *rewrite, const struct batch *batch)
{
    struct compaction *pass = CONTAINER_OF(rewrite, struct compaction, rewrite);
    const struct batch_header *header = &batch->header;
    if (header->producer_id != NO_PRODUCER_ID && !batch_has(header, BATCH_CONTROL))
        producer_of(pass, header->producer_id)->last_batch_offset = header->base_offset;
    if (pass->room_for_keys <= 0) {
        pass->surveyed_offset = MIN(pass->surveyed_offset, header->base_offset);
        return;
    }
    if (batch_last_offset(header) < pass->compacted_offset || batch_has(header, BATCH_CONTROL) ||
        is_aborted(pass, header))
        return;

    struct record_reader reader;
    struct record record;
    record_reader_open(&reader, batch, SIZE_MAX);
    while (record_reader_next(&reader, &record))
        if (!bytes_is_null(record.key) && has_whole_key(&reader, &record))
            note_record(pass, &record);
    record_reader_close(&reader);
}

/* What becomes of one batch's records. */
struct verdict {
    const struct compaction *pass;
    bool drops_all;
    bool is_past_horizon;
    bool is_marker;
    bool is_expendable; /* A marker that nothing needs any more. */
    bool needs_horizon; /* A record stays only until the horizon. */
};

static bool keep_record(void *context, const struct record_reader *reader,
                        const struct record *record)
{
    struct verdict *verdict = context;
    bool expires = verdict->is_expendable;
    if (!verdict->is_marker) {
        if (verdict->drops_all || bytes_is_null(record->key))
            return false;
        const struct latest_offset *latest = find_latest(verdict->pass, record->key);
        if (latest != NULL && latest->offset > record->offset && has_whole_key(reader, record))
            return false;
        expires = bytes_is_null(record->value) && has_whole_key(reader, record);
    }
    verdict->needs_horizon |= expires && !verdict->is_past_horizon;
    return !(expires && verdict->is_past_horizon);
}

/* Follows the batch's transaction, so call it once for each batch, in order. */
static struct verdict judge(struct compaction *pass, const struct batch_header *header,
                            int64_t date)
{
    struct verdict verdict = {
        .pass = pass,
        .is_marker = batch_has(header, BATCH_CONTROL),
        .is_past_horizon =
            batch_has(header, BATCH_DELETE_HORIZON) && header->base_timestamp <= date,
    };
    if (!batch_has(header, BATCH_TRANSACTIONAL))
        return verdict;
    struct pass_producer *producer = producer_of(pass, header->producer_id);
    bool holds_epoch = producer->is_remembered && !producer->has_sequence &&
                       producer->epoch == header->producer_epoch;
    verdict.is_expendable = verdict.is_marker && !producer->has_open_records && !holds_epoch;
    /* Only below there does the checkpoint that precedes this pass forget aborted transactions. */
    verdict.is_past_horizon &= !verdict.is_marker || header->base_offset < pass->compacted_offset;
    verdict.drops_all = !verdict.is_marker && is_aborted(pass, header);
    producer->has_open_records = !verdict.is_marker;
    return verdict;
}

/* An emptied batch stays to carry consumers to the pass's end, or for its producer's sequence. */
static bool stays_when_empty(struct compaction *pass, const struct batch_header *header)
{
    if (batch_last_offset(header) + 1 >= pass->rewrite.end_offset)
        return true;
    if (header->producer_id == NO_PRODUCER_ID)
        return false;
    const struct pass_producer *producer = producer_of(pass, header->producer_id);
    return producer->has_sequence && producer->last_batch_offset == header->base_offset;
}

static int64_t add_saturating(int64_t a, int64_t b)
{
    int64_t sum;
    return ckd_add(&sum, a, b) ? INT64_MAX : sum;
}

static void note_horizon(struct compaction *pass, int64_t wait_ms)
{
    int64_t due = add_saturating(pass->clock.wall_ms + pass->clock.retention_skipped_ms, wait_ms);
    if (pass->tombstones_due_ms == 0 || due < pass->tombstones_due_ms)
        pass->tombstones_due_ms = due;
}

static void filter(struct log_rewrite *rewrite, const struct batch *batch, struct buffer *out)
{
    struct compaction *pass = CONTAINER_OF(rewrite, struct compaction, rewrite);
    const struct batch_header *header = &batch->header;
    if (header->base_offset >= pass->surveyed_offset) {
        batch_append_to(batch, out);
        return;
    }
    int64_t date = ages_date_for(&pass->ages, &pass->clock, header->base_offset);
    struct verdict verdict = judge(pass, header, date);
    size_t start = out->size;
    int32_t kept = batch_filter(batch, keep_record, &verdict, NO_TIMESTAMP, out);

    if (kept < 0) {
        batch_append_to(batch, out);
    } else if (kept == 0 && !stays_when_empty(pass, header)) {
        out->size = start;
    } else if (verdict.needs_horizon && batch_has(header, BATCH_DELETE_HORIZON)) {
        note_horizon(pass, header->base_timestamp - date);
    } else if (verdict.needs_horizon) {
        out->size = start;
        if (batch_filter(batch, keep_record, &verdict,
                         add_saturating(date, pass->delete_retention_ms), out) < 0)
            batch_append_to(batch, out);
        note_horizon(pass, pass->delete_retention_ms);
    }
}

static void copy_producers(struct compaction *pass, const struct producers *producers)
{
    const struct producer *producer = NULL;
    while ((producer = producers_next(producers, producer)) != NULL) {
        struct pass_producer *copy = producer_of(pass, producer->id);
        copy->is_remembered = true;
        copy->epoch = producer->epoch;
        copy->has_sequence = producer->batch_count > 0;
    }
    const struct aborted_txn *txn = NULL;
    while ((txn = aborted_next(&producers->aborted, txn, 0, pass->rewrite.end_offset)) != NULL) {
        struct int64_array *bounds = &producer_of(pass, txn->producer_id)->aborted;
        int64_array_add(&pass->arena, bounds, txn->first_offset);
        int64_array_add(&pass->arena, bounds, txn->marker_offset);
    }
}

/* A transaction that is open in the state at the log's start needs its marker, records or not. */
static void note_open_at_start(struct compaction *pass, const struct log *log)
{
    struct producers producers = {.quota = &(struct producer_quota){}};
    if (producers_load(&producers, log_start_state(log), 0))
        for (const struct producer *open = producers.open; open != NULL; open = open->next)
            producer_of(pass, open->id)->has_open_records = true;
    producers_clear(&producers);
}

static void free_pass(struct compaction *pass)
{
    HASH_CLEAR(by_key, pass->latest);
    HASH_CLEAR(by_id, pass->producers);
    arena_free(&pass->arena);
    ages_free(&pass->ages);
    free(pass);
}

static void finish_pass(struct log_rewrite *rewrite, int error)
{
    struct compaction *pass = CONTAINER_OF(rewrite, struct compaction, rewrite);
    struct contents *contents = pass->contents;
    if (contents != NULL) {
        contents->compaction = NULL;
        if (error == 0) {
            int64_t reached = MIN(pass->surveyed_offset, rewrite->end_offset);
            contents->compacted_offset = MAX(contents->compacted_offset, reached);
            contents->tombstones_due_ms = pass->tombstones_due_ms;
            aborted_drop_before(&contents->producers.aborted, contents->compacted_offset);
        } else if (error != -ECANCELED) {
            log_warning(contents_env(contents)->logger, "cannot compact %s-%d: %s",
                        contents->partition->topic->name.data, contents->partition->index,
                        strerror(-error));
        }
    }
    free_pass(pass);
}

void compaction_start(struct contents *contents, int64_t end_offset)
{
    const struct topic *topic = contents->partition->topic;
    const struct env *env = topic->cluster->env;
    assert(contents->compaction == NULL &&
           end_offset <= partition_last_stable_offset(contents->partition));
    struct compaction *pass = xmalloc(sizeof *pass);
    *pass = (struct compaction){
        .rewrite = {.end_offset = end_offset,
                    .segment_bytes = partition_segment_bytes(contents->partition),
                    .survey = survey,
                    .filter = filter,
                    .done = finish_pass},
        .contents = contents,
        .surveyed_offset = INT64_MAX,
        .clock = {.wall_ms = env->clock->wall_ms,
                  .retention_skipped_ms = env->clock->retention_skipped_ms},
        .ages = ages_copy(contents->ages.marks),
        .compacted_offset = contents->compacted_offset,
        .delete_retention_ms = topic->config.delete_retention_ms,
        .room_for_keys = env->settings->log_cleaner_dedupe_buffer_size,
    };
    copy_producers(pass, &contents->producers);
    note_open_at_start(pass, contents->log);
    if (log_rewrite(contents->log, &pass->rewrite))
        contents->compaction = pass;
    else
        free_pass(pass);
}

void compaction_abandon(struct contents *contents)
{
    if (contents->compaction != NULL)
        contents->compaction->contents = NULL;
}
