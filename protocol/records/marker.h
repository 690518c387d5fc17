/* The control batch that ends a transaction in a partition. */
#pragma once

#include "protocol/records/batch.h"

struct marker {
    int64_t producer_id;
    int16_t producer_epoch;
    int32_t coordinator_epoch;
    bool committed;
};

constexpr int MARKER_BODY_SIZE = 17;

/* A sealed batch at offset 0, whose body is written to `body`. */
struct batch marker_build(const struct marker *marker, int64_t timestamp,
                          char body[static MARKER_BODY_SIZE]);
/* False for any other batch, and for a marker that compaction has emptied. */
[[nodiscard]] bool marker_parse(const struct batch *batch, struct marker *marker);
