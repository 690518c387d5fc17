#include "broker/cluster/producers_snapshot.h"

#include "broker/cluster/producers_snapshot.msg.h"
#include "protocol/codec/decode.h"
#include "protocol/codec/encode.h"

static void save_producer(const struct producer *producer, int64_t active_ms, struct arena *arena,
                          struct producers_snapshot *snapshot)
{
    struct producers_snapshot_producer *saved =
        producers_snapshot_producer_add(arena, &snapshot->producers);
    *saved = (struct producers_snapshot_producer){
        .id = producer->id,
        .epoch = producer->epoch,
        .coordinator_epoch = producer->coordinator_epoch,
        .last_timestamp = producer->last_timestamp,
        .open_offset = producer->open_offset,
        .active_ms = active_ms,
    };
    for (size_t i = 0; i < producer->batch_count; i++) {
        const struct remembered_batch *batch = &producer->batches[i];
        *producers_snapshot_batch_add(arena, &saved->batches) = (struct producers_snapshot_batch){
            .base_offset = batch->base_offset,
            .max_timestamp = batch->max_timestamp,
            .base_sequence = batch->base_sequence,
            .last_offset_delta = batch->last_offset_delta,
        };
    }
}

void producers_save(const struct producers *producers, struct buffer *out)
{
    if (producers->by_id == NULL && producers->unsettled == NULL && producers->aborted.count == 0)
        return;

    struct arena arena = {0};
    struct producers_snapshot snapshot = {0};
    const struct producer *producer;
    DL_FOREACH (producers->idle, producer)
        save_producer(producer, producer->active_ms, &arena, &snapshot);
    DL_FOREACH (producers->open, producer)
        save_producer(producer, producer->active_ms, &arena, &snapshot);

    const struct ended_txn *ended;
    DL_FOREACH (producers->unsettled, ended) {
        *producers_snapshot_txn_add(&arena, &snapshot.unsettled) = (struct producers_snapshot_txn){
            NO_PRODUCER_ID, ended->first_offset, ended->marker_offset};
    }
    for (size_t i = 0; i < producers->aborted.count; i++) {
        const struct aborted_txn *txn = &producers->aborted.txns[i];
        *producers_snapshot_txn_add(&arena, &snapshot.aborted) = (struct producers_snapshot_txn){
            txn->producer_id, txn->first_offset, txn->marker_offset};
    }
    message_encode(&producers_snapshot_schema, 0, &snapshot, out, NULL);
    arena_free(&arena);
}

void producers_save_at_start(const struct producers *producers, const struct producers *present,
                             struct buffer *out)
{
    struct arena arena = {};
    struct producers_snapshot snapshot = {};
    const struct producer *producer, *same;
    DL_FOREACH (present->idle, producer)
        if ((same = producers_find(producers, producer->id)) != NULL && same->open_offset < 0)
            save_producer(same, producer->active_ms, &arena, &snapshot);
    DL_FOREACH (present->open, producer)
        if ((same = producers_find(producers, producer->id)) != NULL && same->open_offset < 0)
            save_producer(same, producer->active_ms, &arena, &snapshot);
    DL_FOREACH (producers->open, producer)
        save_producer(producer, producer->active_ms, &arena, &snapshot);
    message_encode(&producers_snapshot_schema, 0, &snapshot, out, NULL);
    arena_free(&arena);
}

static bool load_producer(struct producers *producers,
                          const struct producers_snapshot_producer *saved, int64_t now_ms)
{
    if (saved->batches.count > REMEMBERED_BATCHES)
        return false;
    struct producer model = {
        .id = saved->id,
        .epoch = saved->epoch,
        .coordinator_epoch = saved->coordinator_epoch,
        .last_timestamp = saved->last_timestamp,
        .open_offset = saved->open_offset,
        .active_ms = MIN(saved->active_ms, now_ms), /* Older snapshots count skipped time. */
    };
    FOR_EACH (batch, saved->batches) {
        model.batches[model.batch_count++] = (struct remembered_batch){
            .base_offset = batch->base_offset,
            .max_timestamp = batch->max_timestamp,
            .base_sequence = batch->base_sequence,
            .last_offset_delta = batch->last_offset_delta,
        };
    }
    return producers_insert(producers, &model) != NULL;
}

static bool load_snapshot(struct producers *producers, const struct producers_snapshot *snapshot,
                          int64_t now_ms)
{
    FOR_EACH (saved, snapshot->producers) {
        if (!load_producer(producers, saved, now_ms))
            return false;
    }
    FOR_EACH (txn, snapshot->unsettled)
        producers_add_unsettled(producers, txn->first_offset, txn->marker_offset);
    FOR_EACH (txn, snapshot->aborted) {
        aborted_add(&producers->aborted,
                    (struct aborted_txn){txn->producer_id, txn->first_offset, txn->marker_offset});
    }
    return true;
}

bool producers_load(struct producers *producers, struct bytes snapshot, int64_t now_ms)
{
    if (snapshot.size == 0)
        return true;
    struct arena arena = {0};
    const struct producers_snapshot *decoded =
        message_decode(&producers_snapshot_schema, 0, snapshot, &arena);
    bool is_loaded = decoded != NULL && load_snapshot(producers, decoded, now_ms);
    if (!is_loaded)
        producers_clear(producers);
    arena_free(&arena);
    return is_loaded;
}
