/* What the handlers of the group APIs share. */
#pragma once

#include "broker/api/handlers.h"
#include "broker/cluster/coordinators.h"
#include "broker/group/groups.h"

/* Read, delete, describe, describe configs and alter configs: with no authorizer, all are allowed.
 */
enum {
    ALL_GROUP_OPERATIONS = 1 << 3 | 1 << 6 | 1 << 8 | 1 << 10 | 1 << 11
};

static inline enum kafka_error check_group_coordinator(const struct call *call, struct bytes id)
{
    return cluster_check_coordinator(call->broker->cluster, GROUP_COORDINATOR, id,
                                     call->endpoint->node_id);
}

/* For the APIs in which "" is no group id. */
static inline enum kafka_error check_group_id(const struct call *call, struct bytes id)
{
    return id.size == 0 ? KAFKA_INVALID_GROUP_ID : check_group_coordinator(call, id);
}

/* A request names a topic by its id from `first_id_version` on. NULL if there is no such topic. */
static inline struct topic *find_named_topic(const struct call *call, int first_id_version,
                                             struct bytes name, struct uuid id)
{
    return call->exchange.version >= first_id_version
               ? cluster_find_topic_by_id(call->broker->cluster, id)
               : cluster_find_topic(call->broker->cluster, name);
}

/* Kafka answers for unknown topics and partitions apart from the rest, and so lists them apart.
 * This moves the items that `comes_first` picks to the front, and keeps the order otherwise. */
#define MOVE_TO_FRONT(arena, array, comes_first)                                                   \
    move_to_front(arena, (struct any_array *)(array), sizeof *(array)->items, comes_first)
void move_to_front(struct arena *arena, struct any_array *array, size_t item_size,
                   bool (*comes_first)(const void *item));
