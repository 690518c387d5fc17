#include <math.h>

#include "protocol/codec/batch_view.h"
#include "protocol/codec/json.h"
#include "protocol/errors.h"

json_t *bytes_to_json(struct bytes bytes)
{
    static const char digits[] = "0123456789abcdef";

    if (bytes_is_null(bytes))
        return json_null();
    if (bytes_is_utf8(bytes))
        return json_stringn_nocheck(bytes.data, bytes.size);

    struct buffer hex = {0};
    for (size_t i = 0; i < bytes.size; i++) {
        char *pair = buffer_extend(&hex, 2);
        pair[0] = digits[(uint8_t)bytes.data[i] >> 4];
        pair[1] = digits[bytes.data[i] & 0x0F];
    }
    json_t *json = json_pack("{s:s%}", "hex", hex.data, hex.size);
    buffer_free(&hex);
    return json;
}

constexpr size_t MOST_UNPACKED_IN_MESSAGE = 4 << 20;
constexpr size_t MOST_UNPACKED_IN_STREAM = 32 << 20;

static json_t *struct_to_json(const struct schema *schema, int version, const void *message,
                              size_t *budget);

static json_t *stream_to_json(struct bytes stream, size_t *budget)
{
    struct arena arena = {0};
    struct batch_view_array views = batch_views_open(stream, budget, &arena);
    json_t *list = json_array();

    FOR_EACH (view, views)
        json_array_append_new(list, message_to_json(&batch_view_schema, 0, view));
    arena_free(&arena);
    return list;
}

json_t *batches_to_json(struct bytes stream)
{
    return stream_to_json(stream, &(size_t){MOST_UNPACKED_IN_STREAM});
}

static json_t *records_to_json(const struct records *records, size_t *budget)
{
    const struct extent *extent = records->extent;

    if (extent != NULL)
        return json_pack("{s:I}", "stored_bytes", (json_int_t)extent->size);
    return bytes_is_null(records->bytes) ? json_null() : stream_to_json(records->bytes, budget);
}

static json_t *int16_to_json(const struct field *field, int16_t value)
{
    const char *name = field->role == ROLE_ERROR ? kafka_error_name(value) : NULL;

    return name != NULL ? json_string_nocheck(name) : json_integer(value);
}

static json_t *value_to_json(const struct field *field, int version, const void *value,
                             size_t *budget)
{
    switch ((enum field_type)field->type) {
    case FIELD_BOOL:
        return json_boolean(*(const bool *)value);
    case FIELD_INT8:
        return json_integer(*(const int8_t *)value);
    case FIELD_INT16:
        return int16_to_json(field, *(const int16_t *)value);
    case FIELD_UINT16:
        return json_integer(*(const uint16_t *)value);
    case FIELD_INT32:
        return json_integer(*(const int32_t *)value);
    case FIELD_INT64:
        return json_integer(*(const int64_t *)value);
    case FIELD_FLOAT64:
        return isfinite(*(const double *)value) ? json_real(*(const double *)value) : json_null();
    case FIELD_UUID:
        return json_string_nocheck(uuid_format(*(const struct uuid *)value).text);
    case FIELD_STRING:
    case FIELD_BYTES:
        return bytes_to_json(*(const struct bytes *)value);
    case FIELD_RECORDS:
        return records_to_json(value, budget);
    case FIELD_STRUCT:
        break;
    }
    return struct_to_json(field->schema, version, value, budget);
}

static json_t *array_to_json(const struct field *field, int version, const struct any_array *array,
                             size_t *budget)
{
    size_t size = field_element_size(field);

    if (array->count == NULL_ARRAY)
        return json_null();
    json_t *list = json_array();
    for (int32_t i = 0; i < array->count; i++)
        json_array_append_new(
            list,
            value_to_json(field, version, (const char *)array->items + size * (size_t)i, budget));
    return list;
}

static json_t *field_to_json(const struct field *field, int version, const void *value,
                             size_t *budget)
{
    if (field->is_array)
        return array_to_json(field, version, value, budget);
    if (field_is_pointer(field))
        value = *(void *const *)value;
    return value != NULL ? value_to_json(field, version, value, budget) : json_null();
}

static json_t *struct_to_json(const struct schema *schema, int version, const void *message,
                              size_t *budget)
{
    json_t *object = json_object();

    for (int i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        if (!versions_include(field->versions, version))
            continue;
        json_t *value =
            field_to_json(field, version, (const char *)message + field->offset, budget);
        if (field->role == ROLE_SECRET && !json_is_null(value)) {
            json_decref(value);
            value = json_string_nocheck("(hidden)");
        }
        json_object_set_new_nocheck(object, field->name, value);
    }
    return object;
}

json_t *message_to_json(const struct schema *schema, int version, const void *message)
{
    return struct_to_json(schema, version, message, &(size_t){MOST_UNPACKED_IN_MESSAGE});
}
