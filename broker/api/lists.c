#include "broker/api/lists.h"

#include <stdlib.h>

/* By value, then by place. */
static int compare_keys(const void *left, const void *right)
{
    const struct bytes *a = *(const struct bytes *const *)left;
    const struct bytes *b = *(const struct bytes *const *)right;
    int order = bytes_compare(*a, *b);
    return order != 0 ? order : (a > b) - (a < b);
}

const uint8_t *lists_find_repeats(const struct bytes *keys, size_t stride, int32_t count,
                                  struct arena *arena)
{
    size_t total = (size_t)MAX(count, 0);
    uint8_t *occurrences = arena_calloc(arena, total, 1);
    if (total < 2)
        return occurrences;

    const char *base = (const char *)keys;
    const struct bytes **sorted = xcalloc(total, sizeof *sorted);
    for (size_t i = 0; i < total; i++)
        sorted[i] = (const struct bytes *)(base + i * stride);
    qsort(sorted, total, sizeof *sorted, compare_keys);
    for (size_t i = 1; i < total; i++) {
        if (!bytes_equal(*sorted[i - 1], *sorted[i]))
            continue;
        uint8_t *before = &occurrences[(size_t)((const char *)sorted[i - 1] - base) / stride];
        *before = MAX(*before, OCCURS_FIRST);
        occurrences[(size_t)((const char *)sorted[i] - base) / stride] = OCCURS_AGAIN;
    }
    free(sorted);
    return occurrences;
}

void lists_move_to_front(struct arena *arena, struct any_array *array, size_t item_size,
                         bool (*comes_first)(const void *item))
{
    if (array->count < 2)
        return;
    char *front = array->items;
    char *rest = arena_alloc(arena, array->count * item_size);
    size_t rest_size = 0;

    for (int32_t i = 0; i < array->count; i++) {
        const char *item = (const char *)array->items + i * item_size;
        if (comes_first(item)) {
            memmove(front, item, item_size);
            front += item_size;
        } else {
            memcpy(rest + rest_size, item, item_size);
            rest_size += item_size;
        }
    }
    memcpy(front, rest, rest_size);
}
