#include "broker/txn/endings.h"

#include <assert.h>

#include "broker/cluster/contents.h"
#include "broker/cluster/coordinators.h"

constexpr int RETRY_MS = 50;

enum marker_stage {
    MARKER_UNWRITTEN,
    MARKER_IN_DOUBT, /* It may or may not be in the log. */
    MARKER_SETTLING,
    MARKER_DONE,
};

struct target {
    struct ending *ending;
    struct bytes topic;
    int32_t index;
    int64_t first_offset;
    enum marker_stage stage;
    struct write_waiter waiter;
};

struct ending {
    int64_t serial;
    struct txns *txns;
    struct bytes transactional_id;
    struct marker marker;
    bool bumps_epoch;
    struct txn *owner;    /* NULL before it starts and once it has finished. */
    struct txn *held;     /* NULL once the next transaction may begin. */
    bool may_be_followed; /* By the next one: it has been released, or comes from recovery. */
    bool is_finished;
    struct store_waiter decision;
    struct timer retry;
    struct ending *next_finished, *prev_finished;
    UT_hash_handle by_serial;
    int32_t unsettled_count;
    int32_t target_count;
    struct target targets[];
};

static const struct producer *find_producer(const struct partition *partition, int64_t id)
{
    return partition->producers != NULL ? producers_find(partition->producers, id) : NULL;
}

static void hold(struct ending *ending)
{
    assert(ending->held == NULL);
    ending->held = txns_find(ending->txns, ending->transactional_id);
    if (ending->held != NULL)
        ending->held->holding_endings++;
}

static void release(struct ending *ending)
{
    assert(ending->held == NULL || ending->held->holding_endings > 0);
    if (ending->held != NULL)
        ending->held->holding_endings--;
    ending->held = NULL;
    ending->may_be_followed = true;
}

static void start(struct ending *ending)
{
    hold(ending);
    ending->owner = ending->held;
    if (ending->owner != NULL)
        ending->owner->unfinished_endings++;
}

static void finish(struct ending *ending)
{
    release(ending);
    if (ending->owner != NULL)
        ending->owner->unfinished_endings--;
    ending->owner = NULL;
}

static void mark_done(struct target *target)
{
    struct ending *ending = target->ending;
    assert(target->stage != MARKER_DONE && ending->unsettled_count > 0);
    target->stage = MARKER_DONE;
    if (--ending->unsettled_count > 0)
        return;
    finish(ending);
    ending->is_finished = true;
    DL_APPEND2(ending->txns->finished_endings, ending, prev_finished, next_finished);
}

static void retry_later(struct ending *ending)
{
    if (!timer_is_running(&ending->retry))
        timer_start(ending->txns->env->clock, &ending->retry, REAL_TIME, RETRY_MS);
}

static void marker_settled(struct write_waiter *waiter, enum kafka_error error)
{
    struct target *target = CONTAINER_OF(waiter, struct target, waiter);
    if (error == KAFKA_NONE) {
        mark_done(target);
        return;
    }
    target->stage = MARKER_IN_DOUBT;
    if (target->ending->held == NULL)
        hold(target->ending);
    retry_later(target->ending);
}

static void append_marker(struct target *target, struct partition *partition,
                          const struct producer *producer)
{
    struct ending *ending = target->ending;
    struct marker marker = ending->marker;
    marker.coordinator_epoch = cluster_coordinator_epoch(
        ending->txns->cluster, TRANSACTION_COORDINATOR, ending->transactional_id);
    /* WriteTxnMarkers can leave any epoch behind, and there is no rival coordinator to fence. */
    if (producer != NULL)
        marker.coordinator_epoch = MAX(marker.coordinator_epoch, producer->coordinator_epoch);

    enum kafka_error error =
        partition_append_marker(partition, &marker, ending->bumps_epoch, &target->waiter);
    if (error == KAFKA_NONE)
        target->stage = MARKER_SETTLING;
    else if (error == KAFKA_INVALID_PRODUCER_EPOCH || error == KAFKA_POLICY_VIOLATION)
        mark_done(target); /* The transaction has no records there. */
    else
        retry_later(ending);
}

/* Whether what the producer has open there is this ending's transaction, and not its next. */
static bool is_still_open(const struct target *target, const struct partition *partition,
                          const struct producer *producer)
{
    if (producer == NULL || producer->open_offset < 0)
        return false;
    /* Producers rebuilt from a log that has lost its front see the transaction begin later. */
    bool has_lost_start =
        target->first_offset >= 0 && target->first_offset < partition->log_start_offset;
    return producer->open_offset == target->first_offset ||
           (has_lost_start && !target->ending->may_be_followed);
}

/* Returns whether the marker is now in the log, and sure to stay there short of a power cut. */
static bool advance_target(struct target *target)
{
    if (target->stage == MARKER_DONE || target->stage == MARKER_SETTLING)
        return target->stage == MARKER_DONE;
    struct ending *ending = target->ending;
    struct partition *partition =
        cluster_find_partition(ending->txns->cluster, target->topic, target->index);
    if (partition == NULL) {
        mark_done(target);
        return true;
    }

    const struct producer *producer = find_producer(partition, ending->marker.producer_id);
    if (target->stage == MARKER_UNWRITTEN || is_still_open(target, partition, producer)) {
        append_marker(target, partition, producer);
    } else if (partition_has_settled(partition, partition->log_end_offset, true)) {
        mark_done(target);
    } else {
        target->stage = MARKER_SETTLING;
        partition_await(partition, &target->waiter, partition->log_end_offset, true);
    }
    return target->stage == MARKER_DONE ||
           (target->stage == MARKER_SETTLING && !partition_is_held_back(partition));
}

static bool advance(struct ending *ending)
{
    bool all_are_in = true;
    for (int32_t i = 0; i < ending->target_count; i++)
        all_are_in &= advance_target(&ending->targets[i]);
    return all_are_in;
}

/* Only this first attempt lets the next transaction begin early. Once a log has lost records, that
 * one could begin at the very offset that this ending names. */
static void decision_synced(struct store_waiter *waiter)
{
    struct ending *ending = CONTAINER_OF(waiter, struct ending, decision);
    if (advance(ending))
        release(ending);
}

static void retry(struct timer *timer)
{
    advance(CONTAINER_OF(timer, struct ending, retry));
}

static void free_ending(struct ending *ending)
{
    struct txns *txns = ending->txns;
    finish(ending);
    for (int32_t i = 0; i < ending->target_count; i++) {
        write_waiter_cancel(&ending->targets[i].waiter);
        bytes_free(ending->targets[i].topic);
    }
    store_cancel(txns->env->store, &ending->decision);
    timer_stop(txns->env->clock, &ending->retry);
    if (ending->is_finished)
        DL_DELETE2(txns->finished_endings, ending, prev_finished, next_finished);
    HASH_DELETE(by_serial, txns->endings, ending);
    bytes_free(ending->transactional_id);
    free(ending);
}

static void add_ending(struct txns *txns, int64_t serial, const struct ending_record *record)
{
    int32_t count = record->partitions.count;
    struct ending *ending = xmalloc(sizeof *ending + (size_t)count * sizeof *ending->targets);
    *ending = (struct ending){
        .serial = serial,
        .txns = txns,
        .transactional_id = bytes_dup(record->transactional_id),
        .marker = {.producer_id = record->producer_id,
                   .producer_epoch = record->producer_epoch,
                   .committed = record->commits},
        .bumps_epoch = record->bumps_epoch,
        .may_be_followed = !txns->is_started,
        .decision.wake = decision_synced,
        .retry.fire = retry,
        .unsettled_count = count,
        .target_count = count,
    };
    for (int32_t i = 0; i < count; i++) {
        const struct ending_record_partition *partition = &record->partitions.items[i];
        ending->targets[i] = (struct target){
            .ending = ending,
            .topic = bytes_dup(partition->topic),
            .index = partition->index,
            .first_offset = partition->first_offset,
            .stage = txns->is_started ? MARKER_UNWRITTEN : MARKER_IN_DOUBT,
            .waiter.wake = marker_settled,
        };
    }
    HASH_ADD(by_serial, txns->endings, serial, sizeof serial, ending);
    txns->next_ending_serial = MAX(txns->next_ending_serial, serial + 1);
}

static struct ending *find_ending(const struct txns *txns, int64_t serial)
{
    struct ending *ending;
    HASH_FIND(by_serial, txns->endings, &serial, sizeof serial, ending);
    return ending;
}

static void apply_ending(void *owner, const void *key, const void *value)
{
    int64_t serial = ((const struct ending_key *)key)->serial;
    const struct ending_record *record = value;
    struct ending *old = find_ending(owner, serial);
    if (old != NULL)
        free_ending(old);
    if (record != NULL && record->partitions.count > 0)
        add_ending(owner, serial, record);
}

const struct record_type ending_record_type = {FIRST_TXN_RECORD + 3, "transaction_ending",
                                               &ending_key_schema, &ending_record_schema,
                                               apply_ending};

void ending_add_partition(struct txns *txns, struct ending_record *record,
                          const struct partition *partition)
{
    if (partition == NULL || partition->topic->is_internal)
        return;
    const struct producer *producer = find_producer(partition, record->producer_id);
    *ending_record_partition_add(store_arena(txns->env->store), &record->partitions) =
        (struct ending_record_partition){partition->topic->name, partition->index,
                                         producer != NULL ? producer->open_offset : -1};
}

enum kafka_error txns_commit(struct txns *txns)
{
    struct ending *ending;
    DL_FOREACH2 (txns->finished_endings, ending, next_finished)
        store_stage(txns->env->store, &ending_record_type, &(struct ending_key){ending->serial},
                    NULL);
    return store_commit(txns->env->store) ? KAFKA_NONE : KAFKA_COORDINATOR_NOT_AVAILABLE;
}

enum kafka_error ending_commit(struct txns *txns, const struct ending_record *record)
{
    struct store *store = txns->env->store;
    const struct ending_key key = {txns->next_ending_serial};
    if (record->partitions.count > 0)
        store_stage(store, &ending_record_type, &key, record);
    enum kafka_error error = txns_commit(txns);

    struct ending *ending = find_ending(txns, key.serial);
    if (ending != NULL) {
        start(ending);
        if (store_is_durable(store, store_position(store)))
            decision_synced(&ending->decision);
        else
            store_await(store, &ending->decision);
    }
    return error;
}

void endings_visit_pending(const struct txn *txn,
                           void (*visit)(void *context, struct bytes topic, int32_t index),
                           void *context)
{
    if (txn->unfinished_endings == 0 || txn->record.state == TXN_ONGOING)
        return;
    for (struct ending *each = txn->txns->endings; each != NULL; each = each->by_serial.next) {
        for (int32_t i = 0; each->owner == txn && i < each->target_count; i++) {
            if (each->targets[i].stage != MARKER_DONE)
                visit(context, each->targets[i].topic, each->targets[i].index);
        }
    }
}

bool endings_cover(const struct txns *txns, const struct partition *partition,
                   const struct producer *producer)
{
    for (struct ending *each = txns->endings; each != NULL; each = each->by_serial.next) {
        for (int32_t i = 0; each->marker.producer_id == producer->id && i < each->target_count;
             i++) {
            const struct target *target = &each->targets[i];
            if (target->stage != MARKER_DONE && target->index == partition->index &&
                target->first_offset == producer->open_offset &&
                bytes_equal(target->topic, partition->topic->name))
                return true;
        }
    }
    return false;
}

void endings_resume(struct txns *txns)
{
    for (struct ending *each = txns->endings; each != NULL; each = each->by_serial.next) {
        start(each);
        advance(each);
    }
}

void endings_free(struct txns *txns)
{
    while (txns->endings != NULL)
        free_ending(txns->endings);
}
