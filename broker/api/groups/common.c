#include "broker/api/groups/common.h"

void move_to_front(struct arena *arena, struct any_array *array, size_t item_size,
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
