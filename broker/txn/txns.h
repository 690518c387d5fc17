/* The transaction coordinator: its registry of transactional ids, and their records. */
#pragma once

#include "broker/base/time_skips.h"
#include "broker/cluster/cluster.h"
#include "broker/txn/records.msg.h"
#include "protocol/records/batch.h"

/* The numbers are stored. Kafka's two Prepare states are a Complete one with markers to write. */
enum txn_state {
    TXN_EMPTY,
    TXN_ONGOING,
    TXN_COMPLETE_COMMIT,
    TXN_COMPLETE_ABORT,
};

/* A partition of an open transaction. */
struct participant {
    UT_hash_handle by_name;
    size_t topic_size;
    int32_t index; /* The key is this and the topic that follows it. */
    char topic[];
};

struct txn {
    struct bytes id;
    struct txns *txns;
    struct txn_record record;
    struct participant *participants;
    int32_t holding_endings;    /* While there are any, nothing new can start. See endings.h. */
    int32_t unfinished_endings; /* Those, and the ones whose markers readers cannot see yet. */
    struct timer timer;         /* The timeout if it is ongoing; otherwise the id's expiry. */
    int64_t updated_real_ms;    /* 0 if that was before the start. */
    struct bytes client_id;     /* Of the last InitProducerId since the broker started, or null. */
    UT_hash_handle by_id;
};

/* An id that a skip expired within minutes of its last EndTxn, whose reply may have been lost. */
struct expired_txn {
    struct bytes id;
    struct txns *txns;
    struct txn_record record;
    struct timer timer;
    UT_hash_handle by_id;
};

struct txn_counts {
    int64_t open;
    int64_t committed;
    int64_t aborted; /* Including those that timed out. */
    int64_t timed_out;
};

struct txns {
    const struct env *env;
    struct cluster *cluster;
    struct groups *groups;
    void (*reach_deadline)(struct timer *timer); /* For each transaction's timer. */
    bool is_started;                             /* False during recovery. */

    struct txn *by_id; /* Oldest first: see FOR_EACH_TXN. */
    struct expired_txn *expired;
    int64_t participant_count;
    struct txn_counts counts;

    int64_t next_producer_id;
    int64_t producer_id_limit;

    struct ending *endings;
    struct ending *finished_endings; /* Their records go with the next commit. */
    int64_t next_ending_serial;
};

/* The body must not free the transaction. */
#define FOR_EACH_TXN(each, txns)                                                                   \
    for (struct txn *each = (txns)->by_id; each != NULL; each = each->by_id.next)

#define FOR_EACH_PARTICIPANT(each, txn)                                                            \
    for (const struct participant *each = (txn)->participants; each != NULL;                       \
         each = each->by_name.next)

static inline struct bytes participant_topic(const struct participant *participant)
{
    return (struct bytes){participant->topic, participant->topic_size};
}

struct txn *txns_find(const struct txns *txns, struct bytes id);
struct expired_txn *txns_find_expired(const struct txns *txns, struct bytes id);
/* As Kafka spells it. */
const char *txn_state_name(const struct txn *txn);
bool txn_includes(const struct txn *txn, const struct partition *partition);

/* The rest is for this folder. */

/* NONE, or COORDINATOR_NOT_AVAILABLE if the id's partition of __transaction_state takes no writes.
 * Ask before staging anything. */
[[nodiscard]] enum kafka_error txns_check_writable(const struct txns *txns, struct bytes id);

void txns_register_records(struct txns *txns);
void txns_clear(struct txns *txns);
void txn_arm_timer(struct txn *txn);
/* Call it before the id expires. See struct expired_txn. */
void txn_remember_expired(const struct txn *txn);

void txns_stage_removal(struct txns *txns, struct bytes id);
/* No producer id from there on has been given out. */
void txns_stage_id_limit(struct txns *txns, int64_t limit);
void txns_stage(struct txns *txns, struct bytes id, struct txn_record record);
/* Stages it as being in the transaction or not. The topic's name is copied. */
void txn_stage_participant(struct txn *txn, struct bytes topic, int32_t index, bool is_in);
