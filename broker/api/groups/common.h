/* What the handlers of the group APIs share. */
#pragma once

#include "broker/api/handlers.h"

/* Read, delete, describe, describe configs and alter configs: with no authorizer, all are allowed.
 */
enum {
    ALL_GROUP_OPERATIONS = 1 << 3 | 1 << 6 | 1 << 8 | 1 << 10 | 1 << 11
};

static inline bool call_serves(const struct call *call, int rebalance_protocol)
{
    return (call->broker->env.settings->group_coordinator_rebalance_protocols &
            rebalance_protocol) != 0;
}

/* Kafka answers for unknown topics and partitions apart from the rest, and so lists them apart.
 * This moves the items that `comes_first` picks to the front, and keeps the order otherwise. */
#define MOVE_TO_FRONT(arena, array, comes_first)                                                   \
    move_to_front(arena, (struct any_array *)(array), sizeof *(array)->items, comes_first)
void move_to_front(struct arena *arena, struct any_array *array, size_t item_size,
                   bool (*comes_first)(const void *item));
