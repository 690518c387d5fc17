/* Which node coordinates a group or a transactional id: as in Kafka, the leader of the partition
 * of an internal topic that the id hashes to. */
#pragma once

#include "broker/cluster/topics.h"

/* Creates __consumer_offsets or __transaction_state unless it exists. Gives NULL if the disk is
 * full. Kafka does this on FindCoordinator, and when Metadata may create the topic. */
[[nodiscard]] struct topic *cluster_require_internal_topic(struct cluster *cluster,
                                                           enum coordinator_kind kind);

/* For FindCoordinator, so it may commit the store. NO_NODE means COORDINATOR_NOT_AVAILABLE. */
int32_t cluster_find_coordinator(struct cluster *cluster, enum coordinator_kind kind,
                                 struct bytes id);

[[nodiscard]] enum kafka_error cluster_check_hashed_coordinator(const struct cluster *cluster,
                                                                enum coordinator_kind kind,
                                                                struct bytes id, int32_t node_id);

/* NONE, NOT_COORDINATOR or COORDINATOR_LOAD_IN_PROGRESS, for a request that reached `node_id`. */
static inline enum kafka_error cluster_check_coordinator(const struct cluster *cluster,
                                                         enum coordinator_kind kind,
                                                         struct bytes id, int32_t node_id)
{
    return cluster->is_trivial ? KAFKA_NONE
                               : cluster_check_hashed_coordinator(cluster, kind, id, node_id);
}

/* The present coordinator, or NO_NODE; and its epoch, which rises with each move. */
int32_t cluster_coordinator(const struct cluster *cluster, enum coordinator_kind kind,
                            struct bytes id);
int32_t cluster_coordinator_epoch(const struct cluster *cluster, enum coordinator_kind kind,
                                  struct bytes id);

/* NULL while the internal topic does not exist. */
struct partition *cluster_coordinator_partition(const struct cluster *cluster,
                                                enum coordinator_kind kind, struct bytes id);

/* Only within coordinators_moved(). */
bool cluster_coordinator_moved(const struct cluster *cluster, enum coordinator_kind kind,
                               struct bytes id);
