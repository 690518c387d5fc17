/* Finds what a request names more than once. */
#pragma once

#include "protocol/codec/schema.h"

enum occurrence {
    OCCURS_ONCE,
    OCCURS_FIRST, /* The first of several. */
    OCCURS_AGAIN,
};

/* An enum occurrence for each of `count` keys, which lie `stride` bytes apart. */
const uint8_t *find_repeats(const struct bytes *keys, size_t stride, int32_t count,
                            struct arena *arena);

/* By one member of each item of an array. */
#define FIND_REPEATS(array, member, arena)                                                         \
    find_repeats((array).count > 0 ? &(array).items->member : NULL, sizeof *(array).items,         \
                 (array).count, arena)

static inline struct bytes uuid_key(const struct uuid *id)
{
    return (struct bytes){(const char *)id->bytes, sizeof id->bytes};
}
