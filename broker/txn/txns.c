#include "broker/txn/txns.h"

#include <assert.h>

#include "broker/cluster/coordinators.h"

constexpr int LONGEST_TOPIC_NAME = 249;
constexpr int LONGEST_CLIENT_RETRY_MS = 300000;
struct txn *txns_find(const struct txns *txns, struct bytes id)
{
    struct txn *txn;
    MAP_FIND(by_id, txns->by_id, id, txn);
    return txn;
}

const char *txn_state_name(const struct txn *txn)
{
    bool is_ending = txn->unfinished_endings > 0;
    switch (txn->record.state) {
    case TXN_ONGOING:
        return "Ongoing";
    case TXN_COMPLETE_COMMIT:
        return is_ending ? "PrepareCommit" : "CompleteCommit";
    case TXN_COMPLETE_ABORT:
        return is_ending ? "PrepareAbort" : "CompleteAbort";
    default:
        return "Empty";
    }
}

static struct participant *find_participant(const struct txn *txn, struct bytes topic,
                                            int32_t index)
{
    char key[sizeof index + LONGEST_TOPIC_NAME];
    size_t topic_size = MIN(topic.size, LONGEST_TOPIC_NAME);
    memcpy(key, &index, sizeof index);
    memcpy(key + sizeof index, topic.data, topic_size);
    struct participant *participant;
    HASH_FIND(by_name, txn->participants, key, sizeof index + topic_size, participant);
    return participant;
}

bool txn_includes(const struct txn *txn, const struct partition *partition)
{
    return find_participant(txn, partition->topic->name, partition->index) != NULL;
}

static void add_participant(struct txn *txn, struct bytes topic, int32_t index)
{
    size_t topic_size = MIN(topic.size, LONGEST_TOPIC_NAME);
    struct participant *participant = xmalloc(sizeof *participant + topic_size);
    participant->topic_size = topic_size;
    participant->index = index;
    memcpy(participant->topic, topic.data, topic_size);
    HASH_ADD(by_name, txn->participants, index, sizeof index + topic_size, participant);
    txn->txns->participant_count++;
}

static void remove_participant(struct txn *txn, struct participant *participant)
{
    HASH_DELETE(by_name, txn->participants, participant);
    txn->txns->participant_count--;
    free(participant);
}

static void free_txn(struct txn *txn)
{
    struct txns *txns = txn->txns;
    assert(txn->holding_endings == 0 && txn->unfinished_endings == 0);
    while (txn->participants != NULL)
        remove_participant(txn, txn->participants);
    txns->counts.open -= txn->record.state == TXN_ONGOING;
    timer_stop(txns->env->clock, &txn->timer);
    HASH_DELETE(by_id, txns->by_id, txn);
    bytes_free(txn->client_id);
    bytes_free(txn->id);
    free(txn);
}

void txn_arm_timer(struct txn *txn)
{
    const struct env *env = txn->txns->env;
    const struct txn_record *record = &txn->record;
    int64_t due_ms = record->state == TXN_ONGOING
                         ? record->started_ms + record->timeout_ms
                         : record->updated_ms + env->settings->transactional_id_expiration_ms;
    timer_start(env->clock, &txn->timer, STATE_TIME, MAX(due_ms - env->clock->now_ms, 0));
}

/* At recovery a participant can come before its transaction's own record. */
static struct txn *require_txn(struct txns *txns, struct bytes id)
{
    struct txn *txn = txns_find(txns, id);
    if (txn == NULL) {
        txn = xmalloc(sizeof *txn);
        *txn = (struct txn){.id = bytes_dup(id),
                            .txns = txns,
                            .record.producer_id = NO_PRODUCER_ID,
                            .timer.fire = txns->reach_deadline};
        MAP_ADD(by_id, txns->by_id, txn->id, txn);
    }
    return txn;
}

static void apply_txn(void *owner, const void *key, const void *value)
{
    struct txns *txns = owner;
    struct txn *txn = require_txn(txns, ((const struct txn_key *)key)->transactional_id);
    if (value == NULL) {
        free_txn(txn);
        return;
    }
    txns->counts.open -= txn->record.state == TXN_ONGOING;
    txn->record = *(const struct txn_record *)value;
    txns->counts.open += txn->record.state == TXN_ONGOING;
    if (txns->is_started) {
        txn->updated_real_ms = txns->env->clock->real_ms;
        txn_arm_timer(txn);
    }
}

static void apply_participant(void *owner, const void *opaque_key, const void *value)
{
    const struct participant_key *key = opaque_key;
    struct txn *txn = value != NULL ? require_txn(owner, key->transactional_id)
                                    : txns_find(owner, key->transactional_id);
    if (txn == NULL)
        return;
    struct participant *participant = find_participant(txn, key->topic, key->partition);
    if (value != NULL && participant == NULL)
        add_participant(txn, key->topic, key->partition);
    else if (value == NULL && participant != NULL)
        remove_participant(txn, participant);
}

static void apply_producer_ids(void *owner, const void *key, const void *value)
{
    struct txns *txns = owner;
    if (value != NULL) {
        txns->producer_id_limit = ((const struct producer_ids_record *)value)->limit;
        txns->next_producer_id = txns->producer_id_limit;
    }
}

static const struct record_type producer_ids_type = {
    FIRST_TXN_RECORD + 2, "producer_ids", &producer_ids_key_schema, &producer_ids_record_schema,
    apply_producer_ids};
static const struct record_type txn_type = {FIRST_TXN_RECORD, "transaction", &txn_key_schema,
                                            &txn_record_schema, apply_txn};
static const struct record_type participant_type = {
    FIRST_TXN_RECORD + 1,
    "transaction_partition",
    &participant_key_schema,
    &participant_record_schema,
    apply_participant,
    TRANSACTIONAL_ID,
    offsetof(struct participant_key, transactional_id),
};

enum kafka_error txns_check_writable(const struct txns *txns, struct bytes id)
{
    if (txns->cluster->is_trivial)
        return KAFKA_NONE;
    const struct partition *home =
        cluster_coordinator_partition(txns->cluster, TRANSACTION_COORDINATOR, id);
    bool is_down =
        home != NULL && (home->leader == NO_NODE || partition_is_under_min_in_sync(home));
    return is_down ? KAFKA_COORDINATOR_NOT_AVAILABLE : KAFKA_NONE;
}

void txns_stage(struct txns *txns, struct bytes id, struct txn_record record)
{
    record.updated_ms = txns->env->clock->now_ms;
    store_stage(txns->env->store, &txn_type, &(struct txn_key){id}, &record);
}

void txns_stage_removal(struct txns *txns, struct bytes id)
{
    store_stage(txns->env->store, &txn_type, &(struct txn_key){id}, NULL);
    store_stage_id_removal(txns->env->store, TRANSACTIONAL_ID, id);
}

void txns_stage_id_limit(struct txns *txns, int64_t limit)
{
    store_stage(txns->env->store, &producer_ids_type, &producer_ids_key_defaults,
                &(struct producer_ids_record){limit});
}

void txn_stage_participant(struct txn *txn, struct bytes topic, int32_t index, bool is_in)
{
    struct store *store = txn->txns->env->store;
    const struct participant_key key = {txn->id, arena_copy(store_arena(store), topic), index};
    store_stage(store, &participant_type, &key, is_in ? &participant_record_defaults : NULL);
}

struct expired_txn *txns_find_expired(const struct txns *txns, struct bytes id)
{
    struct expired_txn *expired;
    MAP_FIND(by_id, txns->expired, id, expired);
    return expired;
}

static void forget_expired(struct timer *timer)
{
    struct expired_txn *expired = CONTAINER_OF(timer, struct expired_txn, timer);
    timer_stop(expired->txns->env->clock, timer);
    HASH_DELETE(by_id, expired->txns->expired, expired);
    bytes_free(expired->id);
    free(expired);
}

void txn_remember_expired(const struct txn *txn)
{
    struct txns *txns = txn->txns;
    const struct env *env = txns->env;
    int64_t left_ms = txn->updated_real_ms - env->clock->real_ms +
                      MIN(LONGEST_CLIENT_RETRY_MS, env->settings->transactional_id_expiration_ms);
    struct expired_txn *expired = txns_find_expired(txns, txn->id);
    if (expired == NULL &&
        HASH_CNT(by_id, txns->expired) >= (unsigned)env->settings->max_transactional_ids)
        expired = txns->expired;
    if (expired != NULL)
        forget_expired(&expired->timer);
    if (left_ms <= 0 || txn->record.state == TXN_EMPTY)
        return;
    expired = xmalloc(sizeof *expired);
    *expired =
        (struct expired_txn){bytes_dup(txn->id), txns, txn->record, {.fire = forget_expired}};
    MAP_ADD(by_id, txns->expired, expired->id, expired);
    timer_start(env->clock, &expired->timer, REAL_TIME, left_ms);
}

void txns_register_records(struct txns *txns)
{
    store_register(txns->env->store, &txn_type, txns);
    store_register(txns->env->store, &participant_type, txns);
    store_register(txns->env->store, &producer_ids_type, txns);
}

void txns_clear(struct txns *txns)
{
    while (txns->expired != NULL)
        forget_expired(&txns->expired->timer);
    while (txns->by_id != NULL)
        free_txn(txns->by_id);
}
