/* What handlers do to the lists in requests and replies: find repeats, and put in order. */
#pragma once

#include "protocol/codec/schema.h"

enum occurrence {
    OCCURS_ONCE,
    OCCURS_FIRST, /* The first of several. */
    OCCURS_AGAIN,
};

/* An enum occurrence for each of `count` keys, which lie `stride` bytes apart. */
const uint8_t *lists_find_repeats(const struct bytes *keys, size_t stride, int32_t count,
                                  struct arena *arena);

/* By one member of each item of an array. */
#define FIND_REPEATS(array, member, arena)                                                         \
    lists_find_repeats((array).count > 0 ? &(array).items->member : NULL, sizeof *(array).items,   \
                       (array).count, arena)

static inline struct bytes uuid_key(const struct uuid *id)
{
    return (struct bytes){(const char *)id->bytes, sizeof id->bytes};
}

/* Kafka answers for unknown topics and partitions apart from the rest, and so lists them apart.
 * This moves the items that `comes_first` picks to the front, and keeps the order otherwise. */
#define MOVE_TO_FRONT(arena, array, comes_first)                                                   \
    lists_move_to_front(arena, (struct any_array *)(array), sizeof *(array)->items, comes_first)
void lists_move_to_front(struct arena *arena, struct any_array *array, size_t item_size,
                         bool (*comes_first)(const void *item));
