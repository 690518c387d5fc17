#include "protocol/codec/schema.h"

#include <stdckdint.h>
#include <stdlib.h>

size_t field_element_size(const struct field *field)
{
    static const uint8_t sizes[] = {
        [FIELD_BOOL] = sizeof(bool),
        [FIELD_INT8] = sizeof(int8_t),
        [FIELD_INT16] = sizeof(int16_t),
        [FIELD_UINT16] = sizeof(uint16_t),
        [FIELD_INT32] = sizeof(int32_t),
        [FIELD_INT64] = sizeof(int64_t),
        [FIELD_FLOAT64] = sizeof(double),
        [FIELD_UUID] = sizeof(struct uuid),
        [FIELD_STRING] = sizeof(struct bytes),
        [FIELD_BYTES] = sizeof(struct bytes),
        [FIELD_RECORDS] = sizeof(struct records),
    };

    return field->type == FIELD_STRUCT ? field->schema->size : sizes[field->type];
}

struct any_array field_values(const struct field *field, const void *message)
{
    void *value = (char *)message + field->offset;

    if (field->is_array)
        return *(const struct any_array *)value;
    if (field_is_pointer(field))
        value = *(void **)value;
    return (struct any_array){.items = value, .count = value != NULL};
}

void array_reserve(struct arena *arena, struct any_array *array, size_t item_size, int32_t extra)
{
    int32_t count = array->count = MAX(array->count, 0);

    if (extra <= 0 || extra <= array->capacity - count)
        return;
    if (ckd_add(&array->capacity, count, MAX(extra, count)))
        abort();
    void *items = arena_alloc(arena, item_size * (size_t)array->capacity);
    if (count > 0)
        memcpy(items, array->items, item_size * (size_t)count);
    array->items = items;
}
