#include "broker/txn/lifecycle.h"

#include "broker/txn/coordinator.h"
#include "broker/txn/endings.h"

constexpr int64_t RETRY_MS = 1000;

static bool expire_id(struct txn *txn)
{
    struct txns *txns = txn->txns;
    if (txn->unfinished_endings > 0 || txns_check_writable(txns, txn->id) != KAFKA_NONE)
        return false;
    struct bytes id = bytes_dup(txn->id);
    txn_remember_expired(txn);
    txns_stage_removal(txns, id);
    bool has_expired = txns_commit(txns) == KAFKA_NONE;
    if (has_expired)
        skip_report_add(txns->env, "transactional_id_expiry", NULL_BYTES, id);
    bytes_free(id);
    return has_expired;
}

static void reach_deadline(struct timer *timer)
{
    struct txn *txn = CONTAINER_OF(timer, struct txn, timer);
    bool is_done =
        txn->record.state == TXN_ONGOING ? txn_time_out(txn) == KAFKA_NONE : expire_id(txn);
    if (!is_done)
        timer_start(txn->txns->env->clock, timer, REAL_TIME, RETRY_MS);
}

struct txns *txns_new(const struct env *env, struct cluster *cluster, struct groups *groups)
{
    struct txns *txns = xmalloc(sizeof *txns);
    *txns = (struct txns){
        .env = env, .cluster = cluster, .groups = groups, .reach_deadline = reach_deadline};
    txns_register_records(txns);
    store_register(env->store, &ending_record_type, txns);
    return txns;
}

struct owner {
    int64_t producer_id;
    struct txn *txn;
    UT_hash_handle by_producer_id;
};

static struct owner *index_owners(const struct txns *txns, struct arena *arena)
{
    struct owner *owners = NULL;
    FOR_EACH_TXN (txn, txns) {
        struct owner *owner = arena_alloc(arena, sizeof *owner);
        *owner = (struct owner){txn->record.producer_id, txn};
        HASH_ADD(by_producer_id, owners, producer_id, sizeof owner->producer_id, owner);
    }
    return owners;
}

static void end_orphan(struct txns *txns, const struct partition *partition,
                       const struct producer *producer, const struct txn *txn)
{
    /* Version 2 leaves proof that the outcome on record is this very transaction's. */
    bool is_last_ended = txn != NULL && txn->record.producer_epoch == producer->epoch + 1;
    struct ending_record ending = {
        .producer_id = producer->id,
        .producer_epoch = producer->epoch,
        .commits = is_last_ended && txn->record.state == TXN_COMPLETE_COMMIT,
    };
    log_warning(txns->env->logger,
                "%s-%d: the journal does not know of the transaction open at offset %lld; %s it",
                partition->topic->name.data, partition->index, (long long)producer->open_offset,
                ending.commits ? "committing" : "aborting");
    ending_add_partition(txns, &ending, partition);
    if (ending_commit(txns, &ending) != KAFKA_NONE)
        log_error(txns->env->logger, "the disk is full, so it stays open until the next start");
}

static void resolve(struct txns *txns, struct partition *partition, const struct producer *producer,
                    struct txn *txn)
{
    if (txn != NULL && txn->holding_endings > 0 && endings_cover(txns, partition, producer))
        return;
    bool is_current = txn != NULL && txn->record.producer_epoch == producer->epoch;
    /* Produce writes a batch while the journal is still syncing the partition's addition. The
     * producer will send it again, and be told that it is there, so it must stay in play. */
    if (!is_current || txn_add(txn, &partition, 1) != KAFKA_NONE)
        end_orphan(txns, partition, producer, txn);
}

/* An orphan is a transaction that a record log holds open although the journal does not, because a
 * power cut took the tail of one file and not of the other. Left alone, it would stall
 * read_committed consumers for ever. */
static void resolve_orphans(struct txns *txns)
{
    struct arena arena = {0};
    struct owner *owners = NULL;
    FOR_EACH_TOPIC (topic, txns->cluster) {
        for (int32_t i = 0; i < topic->partition_count; i++) {
            struct partition *partition = topic->partitions[i];
            if (partition->producers == NULL)
                continue;
            struct producer *producer, *next;
            DL_FOREACH_SAFE (partition->producers->open, producer, next) {
                if (owners == NULL)
                    owners = index_owners(txns, &arena);
                struct owner *owner;
                HASH_FIND(by_producer_id, owners, &producer->id, sizeof producer->id, owner);
                resolve(txns, partition, producer, owner != NULL ? owner->txn : NULL);
            }
        }
    }
    HASH_CLEAR(by_producer_id, owners);
    arena_free(&arena);
}

void txns_start(struct txns *txns)
{
    txns->is_started = true;
    FOR_EACH_TXN (txn, txns)
        txn_arm_timer(txn);
    endings_resume(txns);
    resolve_orphans(txns);
}

void txns_free(struct txns *txns)
{
    endings_free(txns);
    txns_clear(txns);
    free(txns);
}
