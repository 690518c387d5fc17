/* Topics and records for tests. Records are written as text: "a=1 b" is key a with value 1, then a
 * tombstone for b. */
#pragma once

#include "broker/cluster/cluster.h"
#include "tests/unit/support/world.h"

enum {
    PRODUCE_VERSION = 12,
    FETCH_VERSION = 12
};

/* The topic's settings are "name=value", with spaces between. */
struct topic *world_add_topic(struct world *world, const char *name, int32_t partitions,
                              int32_t replicas, const char *settings);
struct partition *world_partition(const struct world *world, const char *topic, int32_t index);
/* Skips time, as POST /v1/clock/advance does with "retention". */
void world_age_records(struct world *world, int64_t ms);

/* What to produce. Without a producer_id, the batch is not idempotent. */
struct test_batch {
    const char *records;
    int32_t partition;
    bool acks_one; /* Rather than all. */
    bool is_transactional;
    int64_t producer_id;
    int32_t sequence;
};

/* To the topic "t", stamped with the world's date. */
struct produce_request *produce_request_of(struct world *world, struct test_batch batch);
/* NULL if no reply has come. */
struct produce_response_partition *receive_produce_result(struct client *client);
/* Through the partition's leader. NULL if the reply has to wait. */
struct produce_response_partition *world_produce(struct world *world, struct test_batch batch);

/* From partition 0 of "t", without a session. It waits up to a second for one byte. */
struct fetch_request *fetch_request_of(struct world *world, int64_t offset);
/* What a read_committed consumer gets from partition 0 of "t", as in "0:a=1 1:b". */
const char *world_consume(struct world *world);
