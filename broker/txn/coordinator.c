#include "broker/txn/coordinator.h"

#include <assert.h>

#include "broker/base/findings.h"
#include "broker/cluster/coordinators.h"
#include "broker/group/offsets/offsets.h"
#include "broker/txn/endings.h"

/* One epoch is held back, to fence the producer that has the last. */
constexpr int LAST_EPOCH = INT16_MAX - 1;
constexpr int64_t IDS_PER_RECORD = 1000;

static enum kafka_error check_coordinator(const struct txns *txns, const struct txn_caller *caller)
{
    const struct cluster *cluster = txns->cluster;
    struct bytes id = caller->transactional_id;
    if (id.size == 0)
        return KAFKA_INVALID_REQUEST;
    if (cluster->is_trivial)
        return KAFKA_NONE;
    int32_t node_id = caller->node_id != NO_NODE
                          ? caller->node_id
                          : cluster_coordinator(cluster, TRANSACTION_COORDINATOR, id);
    if (node_id == NO_NODE)
        return KAFKA_COORDINATOR_NOT_AVAILABLE;
    return cluster_check_coordinator(cluster, TRANSACTION_COORDINATOR, id, node_id);
}

static enum kafka_error find_txn(const struct txns *txns, const struct txn_caller *caller,
                                 struct txn **txn)
{
    enum kafka_error error = check_coordinator(txns, caller);
    if (error != KAFKA_NONE)
        return error;
    *txn = txns_find(txns, caller->transactional_id);
    return *txn != NULL ? KAFKA_NONE : KAFKA_INVALID_PRODUCER_ID_MAPPING;
}

static struct producer_identity identity_of(const struct txn_record *record)
{
    return (struct producer_identity){record->producer_id, record->producer_epoch};
}

static struct txn_record next_record(const struct txn *txn, enum txn_state state)
{
    struct txn_record record = txn->record;
    record.previous_producer_id = record.producer_id;
    record.state = (int8_t)state;
    return record;
}

/* No id is given out twice. It may commit the store, so call it before staging. */
static bool give_new_producer_id(struct txns *txns, struct txn_record *record)
{
    if (txns->next_producer_id == txns->producer_id_limit) {
        /* A client keeps its id when the broker is reset or restarts in memory. Counting from the
         * date keeps a newcomer from sharing that id, and having records dropped as duplicates. */
        int64_t first = MAX(txns->producer_id_limit, txns->env->clock->real_ms * IDS_PER_RECORD);
        txns_stage_id_limit(txns, first + IDS_PER_RECORD);
        if (txns_commit(txns) != KAFKA_NONE)
            return false;
        txns->next_producer_id = first;
    }
    record->producer_id = txns->next_producer_id++;
    record->producer_epoch = 0;
    return true;
}

enum epoch_change {
    KEEP_EPOCH,  /* The original protocol. */
    FENCE_EPOCH, /* The same, when the coordinator aborts: the producer cannot resume. */
    BUMP_EPOCH,  /* Version 2. */
};

/* Decides the transaction. Its outcome, its offsets and the markers that it owes are one change. */
static enum kafka_error decide(struct txn *txn, bool commits, enum epoch_change change)
{
    struct txns *txns = txn->txns;
    if (txn->holding_endings > 0)
        return KAFKA_CONCURRENT_TRANSACTIONS;
    enum kafka_error error = txns_check_writable(txns, txn->id);
    if (error != KAFKA_NONE)
        return error;

    const struct producer_identity old = identity_of(&txn->record);
    bool was_ongoing = txn->record.state == TXN_ONGOING;
    assert(was_ongoing || !commits);
    struct txn_record record = next_record(txn, commits ? TXN_COMPLETE_COMMIT : TXN_COMPLETE_ABORT);
    if (!was_ongoing)
        record.started_ms = txns->env->clock->now_ms;
    if (change != KEEP_EPOCH) {
        record.producer_epoch = (int16_t)MIN(old.epoch + 1, INT16_MAX);
        record.previous_epoch = change == BUMP_EPOCH ? old.epoch : NO_PRODUCER_EPOCH;
    }
    struct ending_record ending = {.transactional_id = txn->id,
                                   .producer_id = old.id,
                                   .producer_epoch = record.producer_epoch,
                                   .commits = commits,
                                   .bumps_epoch = change == BUMP_EPOCH};
    if (change == BUMP_EPOCH && old.epoch >= LAST_EPOCH && !give_new_producer_id(txns, &record))
        return KAFKA_COORDINATOR_NOT_AVAILABLE;

    FOR_EACH_PARTICIPANT (participant, txn) {
        struct bytes topic = participant_topic(participant);
        ending_add_partition(txns, &ending,
                             cluster_find_partition(txns->cluster, topic, participant->index));
        txn_stage_participant(txn, topic, participant->index, false);
    }
    txns_stage(txns, txn->id, record);
    offsets_stage_transaction_end(txns->groups, old.id, commits);
    error = ending_commit(txns, &ending);
    if (error == KAFKA_NONE && was_ongoing)
        ++*(commits ? &txns->counts.committed : &txns->counts.aborted);
    return error;
}

enum kafka_error txn_fence(struct txn *txn)
{
    bool is_version_2 = txn->txns->env->settings->transaction_version >= 2;
    return decide(txn, false, is_version_2 ? BUMP_EPOCH : FENCE_EPOCH);
}

enum kafka_error txn_time_out(struct txn *txn)
{
    struct txns *txns = txn->txns;
    const struct env *env = txns->env;
    long long open_ms = env->clock->now_ms - txn->record.started_ms;
    unsigned partition_count = HASH_CNT(by_name, txn->participants);
    enum kafka_error error = txn_fence(txn);
    if (error != KAFKA_NONE)
        return error;

    txns->counts.timed_out++;
    log_info(env->logger, "transaction %.*s timed out after %lld ms and is aborted",
             BYTES_ARGS(txn->id), open_ms);
    findings_report(
        env->findings, FINDING_ABANDONED_TRANSACTION, txn->id, txn->client_id,
        "A transaction on %u partition%s was still open after %lld ms, and was aborted.",
        partition_count, partition_count == 1 ? "" : "s", open_ms);
    skip_report_add(txns->env, "transaction_timeout", NULL_BYTES, txn->id);
    return KAFKA_NONE;
}

/* Fills in the next identity for a known id. `claimed` is set by a producer that is recovering. */
static enum kafka_error renew_identity(struct txn *txn, struct producer_identity claimed,
                                       struct txn_record *record)
{
    const struct txn_record *old = &txn->record;
    bool is_claimed = claimed.id != NO_PRODUCER_ID;
    if (is_claimed && claimed.id != old->producer_id &&
        (claimed.id != old->previous_producer_id || claimed.epoch < LAST_EPOCH))
        return KAFKA_PRODUCER_FENCED;
    if (txn->holding_endings > 0)
        return KAFKA_CONCURRENT_TRANSACTIONS;
    if (old->state == TXN_ONGOING) {
        enum kafka_error error = txn_fence(txn);
        return error != KAFKA_NONE ? error : KAFKA_CONCURRENT_TRANSACTIONS;
    }

    *record = next_record(txn, TXN_EMPTY);
    if (is_claimed && claimed.epoch != old->producer_epoch) {
        bool is_retry = claimed.epoch == old->previous_epoch;
        return is_retry ? KAFKA_NONE : KAFKA_PRODUCER_FENCED;
    }
    record->previous_epoch = is_claimed ? old->producer_epoch : NO_PRODUCER_EPOCH;
    if (old->producer_epoch < LAST_EPOCH)
        record->producer_epoch++;
    else if (!give_new_producer_id(txn->txns, record))
        return KAFKA_COORDINATOR_NOT_AVAILABLE;
    return KAFKA_NONE;
}

static enum kafka_error first_identity(struct txns *txns, struct txn_record *record)
{
    if (!env_admits(txns->env, SETTING_ID_max_transactional_ids, HASH_CNT(by_id, txns->by_id) + 1))
        return KAFKA_POLICY_VIOLATION;
    *record = (struct txn_record){.previous_producer_id = NO_PRODUCER_ID,
                                  .previous_epoch = NO_PRODUCER_EPOCH};
    return give_new_producer_id(txns, record) ? KAFKA_NONE : KAFKA_COORDINATOR_NOT_AVAILABLE;
}

static enum kafka_error init_transactional(struct txns *txns, const struct txn_caller *caller,
                                           int32_t timeout_ms, struct txn_record *record)
{
    struct bytes id = caller->transactional_id;
    if (id.size > 0 &&
        (timeout_ms <= 0 || timeout_ms > txns->env->settings->transaction_max_timeout_ms))
        return KAFKA_INVALID_TRANSACTION_TIMEOUT;
    enum kafka_error error = check_coordinator(txns, caller);
    if (error == KAFKA_NONE)
        error = txns_check_writable(txns, id);
    if (error != KAFKA_NONE)
        return error;

    struct txn *txn = txns_find(txns, id);
    error =
        txn != NULL ? renew_identity(txn, caller->producer, record) : first_identity(txns, record);
    if (error != KAFKA_NONE)
        return error;
    record->timeout_ms = timeout_ms;
    record->started_ms = -1;
    txns_stage(txns, id, *record);
    return txns_commit(txns);
}

enum kafka_error txns_init_producer(struct txns *txns, const struct txn_caller *caller,
                                    int32_t timeout_ms, struct bytes client_id,
                                    struct producer_identity *given)
{
    if ((caller->producer.id == NO_PRODUCER_ID) != (caller->producer.epoch == NO_PRODUCER_EPOCH))
        return KAFKA_INVALID_REQUEST;

    struct txn_record record;
    if (bytes_is_null(caller->transactional_id)) {
        if (!give_new_producer_id(txns, &record))
            return KAFKA_COORDINATOR_LOAD_IN_PROGRESS;
    } else {
        enum kafka_error error = init_transactional(txns, caller, timeout_ms, &record);
        if (error != KAFKA_NONE)
            return error;
        bytes_replace(&txns_find(txns, caller->transactional_id)->client_id, client_id);
    }
    *given = identity_of(&record);
    return KAFKA_NONE;
}

static enum kafka_error check_producer(const struct txn *txn, struct producer_identity producer)
{
    if (producer.id != txn->record.producer_id)
        return KAFKA_INVALID_PRODUCER_ID_MAPPING;
    return producer.epoch == txn->record.producer_epoch ? KAFKA_NONE : KAFKA_PRODUCER_FENCED;
}

enum kafka_error txns_claim(const struct txns *txns, const struct txn_caller *caller,
                            struct txn **txn)
{
    enum kafka_error error = find_txn(txns, caller, txn);
    if (error == KAFKA_NONE)
        error = check_producer(*txn, caller->producer);
    if (error == KAFKA_NONE && (*txn)->holding_endings > 0)
        error = KAFKA_CONCURRENT_TRANSACTIONS;
    return error;
}

enum kafka_error txn_add(struct txn *txn, struct partition *const *partitions, size_t count)
{
    struct txns *txns = txn->txns;
    int64_t new_count = 0;
    for (size_t i = 0; i < count; i++)
        new_count += !txn_includes(txn, partitions[i]);
    bool begins = txn->record.state != TXN_ONGOING;
    if (new_count == 0 && !begins)
        return KAFKA_NONE;
    if (!env_admits(txns->env, SETTING_ID_max_producers, txns->participant_count + new_count))
        return KAFKA_POLICY_VIOLATION;
    enum kafka_error error = txns_check_writable(txns, txn->id);
    if (error != KAFKA_NONE)
        return error;

    if (begins) {
        struct txn_record record = next_record(txn, TXN_ONGOING);
        record.started_ms = txns->env->clock->now_ms;
        txns_stage(txns, txn->id, record);
    }
    for (size_t i = 0; i < count; i++) {
        if (!txn_includes(txn, partitions[i]))
            txn_stage_participant(txn, partitions[i]->topic->name, partitions[i]->index, true);
    }
    return txns_commit(txns);
}

enum kafka_error txns_enlist(struct txns *txns, const struct txn_caller *caller,
                             struct partition *partition, bool adds)
{
    if (!adds && !txns->env->settings->transaction_partition_verification_enable)
        return KAFKA_NONE;
    struct txn *txn;
    enum kafka_error error = txns_claim(txns, caller, &txn);
    if (error != KAFKA_NONE)
        return error == KAFKA_PRODUCER_FENCED ? KAFKA_INVALID_PRODUCER_EPOCH : error;
    if (adds)
        return txn_add(txn, &partition, 1);
    return txn_includes(txn, partition) ? KAFKA_NONE : KAFKA_TRANSACTION_ABORTABLE;
}

/* A commit must not be durable before its records are. Only a producer that has not waited for its
 * acknowledgements is ever early. */
static bool has_unsynced_records(const struct txn *txn)
{
    FOR_EACH_PARTICIPANT (participant, txn) {
        const struct partition *partition = cluster_find_partition(
            txn->txns->cluster, participant_topic(participant), participant->index);
        if (partition == NULL || partition->producers == NULL)
            continue;
        const struct producer *producer =
            producers_find(partition->producers, txn->record.producer_id);
        if (producer != NULL && producer->open_offset >= 0 &&
            !partition_has_settled(partition, producer->batches[0].base_offset + 1, false))
            return true;
    }
    return false;
}

/* Whether the caller's identity is the one that the last ending replaced. */
static bool is_one_ending_behind(const struct txn_record *record, struct producer_identity producer)
{
    if (record->state != TXN_COMPLETE_COMMIT && record->state != TXN_COMPLETE_ABORT)
        return false;
    if (producer.id == record->producer_id)
        return producer.epoch + 1 == record->producer_epoch;
    return producer.id == record->previous_producer_id && producer.epoch == LAST_EPOCH &&
           record->producer_epoch == 0;
}

static enum kafka_error repeat_outcome(const struct txn *txn, bool commits)
{
    if (txn->record.state != (commits ? TXN_COMPLETE_COMMIT : TXN_COMPLETE_ABORT))
        return KAFKA_INVALID_TXN_STATE;
    return txn->holding_endings > 0 ? KAFKA_CONCURRENT_TRANSACTIONS : KAFKA_NONE;
}

static enum kafka_error end(struct txn *txn, struct producer_identity producer, bool commits,
                            bool bumps_epoch)
{
    if (bumps_epoch && is_one_ending_behind(&txn->record, producer))
        return repeat_outcome(txn, commits);
    enum kafka_error error = check_producer(txn, producer);
    if (error != KAFKA_NONE)
        return error;

    if (txn->record.state != TXN_ONGOING) {
        if (!bumps_epoch)
            return repeat_outcome(txn, commits);
        /* An abort with nothing added still shuts out writes that are on their way. */
        if (commits)
            return KAFKA_INVALID_TXN_STATE;
    }
    if (commits && has_unsynced_records(txn))
        return KAFKA_CONCURRENT_TRANSACTIONS;
    return decide(txn, commits, bumps_epoch ? BUMP_EPOCH : KEEP_EPOCH);
}

/* For the producer, the skip comes after this reply: it is its next transaction that fails. */
static bool repeats_expired_ending(const struct txns *txns, const struct txn_caller *caller,
                                   bool commits, bool bumps_epoch, struct producer_identity *next)
{
    const struct expired_txn *expired = txns_find_expired(txns, caller->transactional_id);
    if (expired == NULL ||
        expired->record.state != (commits ? TXN_COMPLETE_COMMIT : TXN_COMPLETE_ABORT))
        return false;
    struct producer_identity last = identity_of(&expired->record), producer = caller->producer;
    bool repeats = bumps_epoch ? is_one_ending_behind(&expired->record, producer)
                               : producer.id == last.id && producer.epoch == last.epoch;
    if (repeats)
        *next = last;
    return repeats;
}

enum kafka_error txns_end(struct txns *txns, const struct txn_caller *caller, bool commits,
                          bool bumps_epoch, struct producer_identity *next)
{
    struct txn *txn;
    enum kafka_error error = find_txn(txns, caller, &txn);
    if (error == KAFKA_INVALID_PRODUCER_ID_MAPPING &&
        repeats_expired_ending(txns, caller, commits, bumps_epoch, next))
        return KAFKA_NONE;
    if (error == KAFKA_NONE)
        error = end(txn, caller->producer, commits, bumps_epoch);
    if (error == KAFKA_NONE)
        *next = identity_of(&txn->record);
    return error;
}
