/* The tables that protocol/generate makes from each .msg file, and the C types of their fields. */
#pragma once

#include "protocol/extent.h"
#include "protocol/support/arena.h"
#include "protocol/uuid.h"

/* Record batches: in `bytes`, or, when encoding, in an extent that the encoder takes over. */
struct records {
    struct bytes bytes;
    struct extent *extent;
};

enum field_type {
    FIELD_BOOL,
    FIELD_INT8,
    FIELD_INT16,
    FIELD_UINT16,
    FIELD_INT32,
    FIELD_INT64,
    FIELD_FLOAT64,
    FIELD_UUID,
    FIELD_STRING,
    FIELD_BYTES,
    FIELD_RECORDS,
    FIELD_STRUCT, /* Held by value, or through a pointer if any version lets it be null. */
};

/* What a field means to fault rules and the request log. */
enum field_role {
    ROLE_NONE,
    ROLE_GROUP,
    ROLE_TOPIC, /* A name or an id. */
    ROLE_PARTITION,
    ROLE_SECRET,
    ROLE_ERROR, /* Implied by a name that ends in error_code. */
};

/* Empty when first > last. */
struct versions {
    int16_t first;
    int16_t last;
};

constexpr int NO_TAG = -1;
constexpr int NEVER_FLEXIBLE = INT16_MAX;

struct field {
    const char *name;
    const struct schema *schema; /* For FIELD_STRUCT. */
    struct versions versions;
    struct versions nullable;
    uint16_t offset;
    int16_t tag;
    uint8_t type; /* enum field_type, of the elements if this is an array */
    uint8_t role; /* enum field_role */
    bool is_array;
};

struct schema {
    const char *name;
    const struct field *fields;
    const void *defaults;
    uint16_t field_count;
    uint16_t size;
    int16_t first_flexible;
};

struct api_spec {
    const char *name; /* As Kafka spells it, such as "JoinGroup". */
    int16_t key;
    struct versions versions;
    const struct schema *request;
    const struct schema *response;
};

static inline bool versions_include(struct versions versions, int version)
{
    return version >= versions.first && version <= versions.last;
}

static inline bool field_is_pointer(const struct field *field)
{
    return field->type == FIELD_STRUCT && !field->is_array &&
           field->nullable.first <= field->nullable.last;
}

/* The size in memory of the field, or of one element if it is an array. */
size_t field_element_size(const struct field *field);

/* A message or nested struct with every field at its default. */
static inline void *schema_new(const struct schema *schema, struct arena *arena)
{
    return memcpy(arena_alloc(arena, schema->size), schema->defaults, schema->size);
}

/* Arrays. A zeroed one is empty, and count == NULL_ARRAY is Kafka's null. One that borrows its
 * items leaves capacity at 0. */

constexpr int NULL_ARRAY = -1;

#define DECLARE_ARRAY(name, type)                                                                  \
    struct name {                                                                                  \
        type *items;                                                                               \
        int32_t count;                                                                             \
        int32_t capacity;                                                                          \
    } __attribute__((may_alias))

DECLARE_ARRAY(any_array, void);

/* Any field of a message, seen as an array: of one value, or of none if it is a null struct. */
struct any_array field_values(const struct field *field, const void *message);

static inline void *field_value_at(const struct field *field, struct any_array values,
                                   int32_t index)
{
    return (char *)values.items + field_element_size(field) * (size_t)index;
}

void array_reserve(struct arena *arena, struct any_array *array, size_t item_size, int32_t extra);

static inline void *array_add(struct arena *arena, struct any_array *array, size_t item_size,
                              const void *item)
{
    if (array->count < 0 || array->count >= array->capacity)
        array_reserve(arena, array, item_size, 1);
    return memcpy((char *)array->items + item_size * (size_t)array->count++, item, item_size);
}

/* Makes room for `extra` more items, and makes a null array empty. Until that room is used up,
 * adding moves no earlier item. */
#define ARRAY_RESERVE(arena, array, extra)                                                         \
    array_reserve(arena, (struct any_array *)(array), sizeof *(array)->items, extra)

/* `item` points at each element in turn. */
#define FOR_EACH(item, array)                                                                      \
    for (typeof(&*(array).items) item = (array).items;                                             \
         (array).count > 0 && item < (array).items + (array).count; item++)

#define DECLARE_VALUE_ARRAY(name, type)                                                            \
    DECLARE_ARRAY(name, type);                                                                     \
    static inline void name##_add(struct arena *arena, struct name *array, type value)             \
    {                                                                                              \
        array_add(arena, (struct any_array *)array, sizeof value, &value);                         \
    }

/* struct int32_array with int32_array_add(), and so on. */
DECLARE_VALUE_ARRAY(int8_array, int8_t)
DECLARE_VALUE_ARRAY(int16_array, int16_t)
DECLARE_VALUE_ARRAY(int32_array, int32_t)
DECLARE_VALUE_ARRAY(int64_array, int64_t)
DECLARE_VALUE_ARRAY(uuid_array, struct uuid)
DECLARE_VALUE_ARRAY(bytes_array, struct bytes)
