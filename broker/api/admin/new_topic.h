/* The checks that every way of making topics and partitions shares. */
#pragma once

#include "broker/base/verdict.h"
#include "broker/cluster/cluster.h"

/* Kafka's own limit on the partitions that one request adds. */
constexpr int MOST_NEW_PARTITIONS = 10000;

/* Whether the name is valid and free, and there is room for a topic. */
[[nodiscard]] bool new_topic_check_name(const struct cluster *cluster, struct bytes name,
                                        struct verdict *verdict);
/* Puts the broker's defaults in place of counts of -1, and checks the result. */
[[nodiscard]] bool new_topic_place(const struct cluster *cluster, struct placement *placement,
                                   struct verdict *verdict);
/* One partition's nodes, as a client chose them. `factor` is how many there must be, or 0. */
[[nodiscard]] bool new_topic_check_replicas(const struct cluster *cluster, int32_t partition,
                                            struct int32_array replicas, int32_t factor,
                                            struct verdict *verdict);

/* A topic with no settings of its own, or NULL. Counts may be -1. */
[[nodiscard]] struct topic *new_topic_create(struct cluster *cluster, struct bytes name,
                                             struct placement placement, struct verdict *verdict);
/* Creates those of the `topics` setting that do not exist. */
[[nodiscard]] bool new_topic_create_listed(struct cluster *cluster, struct problem *problem);
