/* Turns a fuzzer's input into well-formed requests, which get further than random bytes do. A zero
 * always chooses the ordinary value, often one that an earlier reply gave. */
#pragma once

#include "protocol/codec/schema.h"

#define COMPOSED_NOW_MS INT64_C(1798761600000)

/* What one client has been told. */
struct memories {
    struct uuid topic_id;
    struct bytes member_id;
    int64_t generation;
    int64_t producer_id;
    int64_t producer_epoch;
    int64_t session_id;
    int32_t sequence;
};

/* The memories borrow from the reply. */
void memories_learn(struct memories *memories, const struct schema *schema, int version,
                    const void *reply);

struct composer {
    struct bytes *input;
    struct arena *arena;
    struct memories *memories;
    int version;
};

void *compose(struct composer *composer, const struct schema *schema);
