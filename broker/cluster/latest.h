/* The start of each of a topic's newest records, for people. */
#pragma once

#include "broker/cluster/partition.h"

constexpr int LATEST_RECORD_BYTES = 1024;

struct latest_record {
    int32_t partition;
    int64_t offset;
    int64_t timestamp;
    struct bytes key; /* Both are cut to LATEST_RECORD_BYTES. */
    struct bytes value;
    size_t value_size;
};

DECLARE_VALUE_ARRAY(latest_record_array, struct latest_record)

/* As a read_uncommitted consumer would see them, newest first, from the `limit` partitions that
 * were last written to. It unpacks max.decompressed.batch.bytes in all, and leaves out the rest.
 * Returns 0 or -errno. */
[[nodiscard]] int topic_latest_records(const struct topic *topic, int32_t limit,
                                       struct arena *arena, struct latest_record_array *found);
