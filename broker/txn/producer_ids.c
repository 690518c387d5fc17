#include "broker/txn/producer_ids.h"

/* One journal record reserves this many. */
enum {
    BLOCK_SIZE = 1000
};

static void apply_producer_ids(void *owner, const void *key, const void *value)
{
    struct txns *txns = owner;
    if (value != NULL) {
        txns->producer_id_limit = ((const struct producer_ids_record *)value)->limit;
        txns->next_producer_id = txns->producer_id_limit;
    }
}

const struct record_type producer_ids_type = {FIRST_TXN_RECORD + 2, "producer_ids",
                                              &producer_ids_key_schema, &producer_ids_record_schema,
                                              apply_producer_ids};

int64_t producer_ids_take(struct txns *txns)
{
    if (txns->next_producer_id == txns->producer_id_limit) {
        /* A client keeps its id when the broker is reset or restarts in memory. Counting from the
         * date keeps a newcomer from sharing that id, and having records dropped as duplicates. */
        int64_t first = MAX(txns->producer_id_limit, txns->env->clock->real_ms * BLOCK_SIZE);
        store_stage(txns->env->store, &producer_ids_type, &producer_ids_key_defaults,
                    &(struct producer_ids_record){first + BLOCK_SIZE});
        if (txns_commit(txns) != KAFKA_NONE)
            return NO_PRODUCER_ID;
        txns->next_producer_id = first;
    }
    return txns->next_producer_id++;
}
