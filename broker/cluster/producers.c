#include "broker/cluster/producers.h"

#include <assert.h>
#include <stdlib.h>

static struct producer *look_up(const struct producers *producers, int64_t id)
{
    struct producer *producer;
    HASH_FIND(by_id, producers->by_id, &id, sizeof id, producer);
    return producer;
}

static void enlist(struct producers *producers, struct producer *producer)
{
    struct producer **list = producer->open_offset >= 0 ? &producers->open : &producers->idle;
    DL_APPEND(*list, producer);
}

static void delist(struct producers *producers, struct producer *producer)
{
    struct producer **list = producer->open_offset >= 0 ? &producers->open : &producers->idle;
    DL_DELETE(*list, producer);
}

struct producer *producers_insert(struct producers *producers, const struct producer *model)
{
    if (look_up(producers, model->id) != NULL)
        return NULL;
    struct producer *producer = xmalloc(sizeof *producer);
    *producer = *model;
    HASH_ADD(by_id, producers->by_id, id, sizeof producer->id, producer);
    enlist(producers, producer);
    producers->quota->used++;
    return producer;
}

static struct producer newcomer(int64_t id)
{
    return (struct producer){.id = id,
                             .epoch = NO_PRODUCER_EPOCH,
                             .coordinator_epoch = -1,
                             .last_timestamp = NO_TIMESTAMP,
                             .open_offset = -1};
}

/* Finds or adds the producer, and marks it as active now. */
static struct producer *touch(struct producers *producers, int64_t id, int64_t now_ms)
{
    struct producer *producer = look_up(producers, id);
    if (producer == NULL) {
        const struct producer model = newcomer(id);
        producer = producers_insert(producers, &model);
    } else if (producer->open_offset < 0 && producer->next != NULL) {
        delist(producers, producer);
        enlist(producers, producer);
    }
    producer->active_ms = now_ms;
    return producer;
}

static void forget(struct producers *producers, struct producer *producer)
{
    delist(producers, producer);
    HASH_DELETE(by_id, producers->by_id, producer);
    producers->quota->used--;
    free(producer);
}

void producers_clear(struct producers *producers)
{
    while (producers->by_id != NULL)
        forget(producers, producers->by_id);
    producers_settle(producers, INT64_MAX);
    aborted_free(&producers->aborted);
}

void producers_expire(struct producers *producers, int64_t active_before_ms)
{
    while (producers->idle != NULL && producers->idle->active_ms <= active_before_ms)
        forget(producers, producers->idle);
}

static bool has_appended(const struct producer *producer)
{
    return producer->epoch != NO_PRODUCER_EPOCH || producer->batch_count > 0;
}

const struct producer *producers_find(const struct producers *producers, int64_t id)
{
    const struct producer *producer = look_up(producers, id);
    return producer != NULL && has_appended(producer) ? producer : NULL;
}

const struct producer *producers_next(const struct producers *producers,
                                      const struct producer *previous)
{
    const struct producer *producer = previous != NULL ? previous->by_id.next : producers->by_id;
    while (producer != NULL && !has_appended(producer))
        producer = producer->by_id.next;
    return producer;
}

/* Sequences wrap from INT32_MAX to 0. */
static int32_t sequence_after(int32_t sequence, int32_t steps)
{
    return (int32_t)(((uint32_t)sequence + (uint32_t)steps) & INT32_MAX);
}

int32_t producer_last_sequence(const struct producer *producer)
{
    if (producer->batch_count == 0)
        return NO_SEQUENCE;
    const struct remembered_batch *newest = &producer->batches[0];
    return sequence_after(newest->base_sequence, newest->last_offset_delta);
}

static const struct remembered_batch *find_duplicate(const struct producer *producer,
                                                     const struct batch_header *header)
{
    if (header->producer_epoch != producer->epoch)
        return NULL;
    for (size_t i = 0; i < producer->batch_count; i++) {
        const struct remembered_batch *batch = &producer->batches[i];
        if (batch->base_sequence == header->base_sequence &&
            batch->last_offset_delta == header->last_offset_delta)
            return batch;
    }
    return NULL;
}

static bool is_in_sequence(const struct producer *producer, const struct batch_header *header)
{
    int32_t sequence = header->base_sequence;
    const struct verification *verification = &producer->verification;
    if (verification->is_pending) {
        if (verification->needs_sequence_zero && producer->batch_count == 0 && sequence != 0)
            return false;
        if (sequence > verification->lowest_sequence)
            return false;
    }
    /* Its earlier state may have expired, so a producer that is new here may start anywhere. */
    if (producer->epoch == NO_PRODUCER_EPOCH)
        return true;
    if (header->producer_epoch != producer->epoch)
        return sequence == 0;
    return sequence == sequence_after(producer_last_sequence(producer), 1);
}

static bool is_full(const struct producers *producers)
{
    return producers->quota->used >= producers->quota->limit;
}

struct producer_verdict producers_check(const struct producers *producers,
                                        const struct batch_header *header)
{
    struct producer_verdict verdict = {KAFKA_NONE};
    if (header->producer_id < 0)
        return verdict;

    const struct producer *producer = look_up(producers, header->producer_id);
    if (producer == NULL) {
        if (is_full(producers)) {
            verdict.error = KAFKA_POLICY_VIOLATION;
            verdict.message = "The broker already remembers as many producers as max.producers "
                              "allows; idle ones go after producer.id.expiration.ms.";
        } else if (header->producer_epoch < NO_PRODUCER_EPOCH) {
            verdict.error = KAFKA_INVALID_PRODUCER_EPOCH;
        }
        return verdict;
    }

    verdict.duplicate = find_duplicate(producer, header);
    if (verdict.duplicate != NULL)
        return verdict;
    if (header->producer_epoch < producer->epoch)
        verdict.error = KAFKA_INVALID_PRODUCER_EPOCH;
    else if (!is_in_sequence(producer, header))
        verdict.error = KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER;
    else if (producer->open_offset >= 0 && !batch_has(header, BATCH_TRANSACTIONAL))
        verdict.error = KAFKA_INVALID_TXN_STATE;
    return verdict;
}

enum kafka_error producers_check_marker(const struct producers *producers,
                                        const struct marker *marker, bool bumps_epoch)
{
    const struct producer absent = newcomer(marker->producer_id);
    const struct producer *producer = look_up(producers, marker->producer_id);
    if (producer == NULL && is_full(producers))
        return KAFKA_POLICY_VIOLATION;
    if (producer == NULL)
        producer = &absent;

    if (marker->producer_epoch < producer->epoch)
        return KAFKA_INVALID_PRODUCER_EPOCH;
    /* Such a marker belongs to the transaction before the open one. */
    if (bumps_epoch && marker->producer_epoch == producer->epoch && producer->open_offset >= 0 &&
        marker->producer_epoch != INT16_MAX)
        return KAFKA_INVALID_PRODUCER_EPOCH;
    if (marker->coordinator_epoch < producer->coordinator_epoch)
        return KAFKA_TRANSACTION_COORDINATOR_FENCED;
    return KAFKA_NONE;
}

void producers_begin_verification(struct producers *producers, const struct batch_header *header,
                                  bool bumps_epoch, int64_t now_ms)
{
    if (is_full(producers) && look_up(producers, header->producer_id) == NULL)
        return; /* producers_check() will refuse the batch. */

    struct verification *verification =
        &touch(producers, header->producer_id, now_ms)->verification;
    if (!verification->is_pending) {
        *verification = (struct verification){.is_pending = true,
                                              .needs_sequence_zero = bumps_epoch,
                                              .epoch = header->producer_epoch,
                                              .lowest_sequence = header->base_sequence};
    } else if (header->producer_epoch > verification->epoch) {
        verification->epoch = header->producer_epoch;
        verification->lowest_sequence = header->base_sequence;
    } else if (header->producer_epoch == verification->epoch) {
        verification->lowest_sequence = MIN(verification->lowest_sequence, header->base_sequence);
    }
}

static void set_open_offset(struct producers *producers, struct producer *producer, int64_t offset)
{
    delist(producers, producer);
    producer->open_offset = offset;
    enlist(producers, producer);
}

static void apply_data(struct producers *producers, struct producer *producer,
                       const struct batch_header *header)
{
    memmove(producer->batches + 1, producer->batches,
            (REMEMBERED_BATCHES - 1) * sizeof *producer->batches);
    producer->batch_count = MIN(producer->batch_count + 1, REMEMBERED_BATCHES);
    producer->batches[0] = (struct remembered_batch){
        .base_offset = header->base_offset,
        .max_timestamp = header->max_timestamp,
        .base_sequence = header->base_sequence,
        .last_offset_delta = header->last_offset_delta,
    };
    if (!batch_has(header, BATCH_TRANSACTIONAL))
        return;
    producer->verification.is_pending = false;
    if (producer->open_offset < 0)
        set_open_offset(producers, producer, header->base_offset);
}

void producers_add_unsettled(struct producers *producers, int64_t first_offset,
                             int64_t marker_offset)
{
    /* An earlier marker whose transaction began later can never be what holds readers back. */
    while (producers->unsettled != NULL &&
           producers->unsettled->prev->first_offset > first_offset) {
        struct ended_txn *last = producers->unsettled->prev;
        assert(last->next == NULL && (last == producers->unsettled) == (last->prev == last));
        DL_DELETE(producers->unsettled, last);
        free(last);
    }
    struct ended_txn *ended = xmalloc(sizeof *ended);
    *ended = (struct ended_txn){.first_offset = first_offset, .marker_offset = marker_offset};
    DL_APPEND(producers->unsettled, ended);
}

static void apply_marker(struct producers *producers, struct producer *producer,
                         const struct marker *marker, int64_t offset)
{
    producer->coordinator_epoch = marker->coordinator_epoch;
    /* Under version 2, the next transaction's first batch may already have been turned away. */
    if (!producer->verification.needs_sequence_zero ||
        producer->verification.epoch != marker->producer_epoch)
        producer->verification.is_pending = false;

    int64_t first_offset = producer->open_offset;
    if (first_offset < 0)
        return;
    set_open_offset(producers, producer, -1);
    producers_add_unsettled(producers, first_offset, offset);
    if (!marker->committed)
        aborted_add(&producers->aborted, (struct aborted_txn){producer->id, first_offset, offset});
}

void producers_apply(struct producers *producers, const struct batch *batch, int64_t now_ms)
{
    const struct batch_header *header = &batch->header;
    bool is_control = batch_has(header, BATCH_CONTROL);
    struct marker marker;
    if (header->producer_id < 0 || (is_control && !marker_parse(batch, &marker)))
        return;

    struct producer *producer = touch(producers, header->producer_id, now_ms);
    if (producer->epoch != header->producer_epoch) {
        producer->epoch = header->producer_epoch;
        producer->batch_count = 0;
    }
    producer->last_timestamp = header->max_timestamp;
    if (batch_has(header, BATCH_TRANSACTIONAL))
        producers->transactions_end = batch_last_offset(header) + 1;
    if (is_control)
        apply_marker(producers, producer, &marker, header->base_offset);
    else
        apply_data(producers, producer, header);
}

void producers_settle(struct producers *producers, int64_t high_watermark)
{
    while (producers->unsettled != NULL && producers->unsettled->marker_offset < high_watermark) {
        struct ended_txn *first = producers->unsettled;
        DL_DELETE(producers->unsettled, first);
        free(first);
    }
}

int64_t producers_stable_offset(const struct producers *producers, int64_t high_watermark)
{
    int64_t stable = high_watermark;
    if (producers->open != NULL)
        stable = MIN(stable, producers->open->open_offset);
    if (producers->unsettled != NULL)
        stable = MIN(stable, producers->unsettled->first_offset);
    return stable;
}
