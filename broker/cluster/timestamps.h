/* Finding records by their timestamps, exactly, inside batches too. */
#pragma once

#include "broker/cluster/partition.h"

struct found_record {
    int64_t offset; /* All three are -1 if there is none. */
    int64_t timestamp;
    int32_t leader_epoch;
    size_t unpacked_bytes; /* What the search cost. */
};

/* Both return 0 or -errno. The first record whose timestamp is at least this one: */
[[nodiscard]] int partition_find_time(const struct partition *partition, int64_t timestamp,
                                      struct found_record *found);
/* and the first with the greatest timestamp, as in Kafka even if DeleteRecords has passed it. */
[[nodiscard]] int partition_find_max_time(const struct partition *partition,
                                          struct found_record *found);
