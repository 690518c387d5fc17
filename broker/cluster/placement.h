/* Which nodes hold a new partition. The choice is deterministic, so tests can rely on it. */
#pragma once

#include "broker/cluster/registry.h"

/* Partitions to add. */
struct placement {
    int32_t partition_count;
    int32_t replication_factor;
    /* NULL to spread them over the nodes. Otherwise replication_factor distinct, existing node ids
     * for each partition in turn. */
    const int32_t *replicas;
};

/* Whether the nodes and max.partitions allow it: NONE, INVALID_REPLICATION_FACTOR or
 * POLICY_VIOLATION, with the reason. Both counts must be positive. */
[[nodiscard]] enum kafka_error cluster_check_placement(const struct cluster *cluster,
                                                       const struct placement *placement,
                                                       struct problem *problem);

/* Appends the placement's node ids to `assignment`, which holds the topic's earlier ones,
 * `row_size` to a partition. A topic from a run with more nodes has room to spare, which repeats
 * fill. */
void placement_assign(const struct cluster *cluster, const struct placement *placement,
                      int32_t row_size, struct arena *arena, struct int8_array *assignment);
