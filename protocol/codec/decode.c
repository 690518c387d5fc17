#include "protocol/codec/decode.h"

#include <stdckdint.h>

#include "protocol/support/byte_order.h"

/* One message's decoding: the decoder, and what the version settles. */
struct reader {
    struct decoder *decoder;
    const char *next;
    const char *end;
    int version;
    bool flexible;
};

static bool read_struct(struct reader *reader, const struct schema *schema, char *message);

static bool fail(struct reader *reader, const char *fault)
{
    reader->decoder->fault = fault;
    return false;
}

static inline bool take(struct reader *reader, size_t size, const char **start)
{
    if (size > (size_t)(reader->end - reader->next))
        return fail(reader, "the message ends early");
    *start = reader->next;
    reader->next += size;
    return true;
}

static inline bool read_varint(struct reader *reader, uint32_t *value)
{
    const char *byte;

    *value = 0;
    for (int shift = 0; shift < 35; shift += 7) {
        if (!take(reader, 1, &byte))
            return false;
        *value |= (uint32_t)(*byte & 0x7F) << shift;
        if ((*byte & 0x80) == 0)
            return true;
    }
    return fail(reader, "a varint is longer than five bytes");
}

/* Gives a negative length for null, if the field allows that. */
static inline bool read_length(struct reader *reader, bool is_short, bool nullable, int64_t *length)
{
    const char *raw;
    uint32_t plus_one;

    if (reader->flexible) {
        if (!read_varint(reader, &plus_one))
            return false;
        *length = (int64_t)plus_one - 1;
    } else {
        if (!take(reader, is_short ? 2 : 4, &raw))
            return false;
        *length = is_short ? load_be16(raw) : load_be32(raw);
    }
    return *length >= 0 || nullable || fail(reader, "null is not allowed");
}

static inline bool read_bytes(struct reader *reader, bool is_string, bool nullable,
                              struct bytes *value)
{
    int64_t length;

    *value = NULL_BYTES;
    if (!read_length(reader, is_string, nullable, &length))
        return false;
    if (length < 0)
        return true;
    if (is_string && length > INT16_MAX)
        return fail(reader, "a string is longer than 32767 bytes");
    value->size = (size_t)length;
    return take(reader, value->size, &value->data);
}

static inline bool read_value(struct reader *reader, const struct field *field, bool nullable,
                              void *value)
{
    const char *raw;

    switch ((enum field_type)field->type) {
    case FIELD_BOOL:
    case FIELD_INT8:
        if (!take(reader, 1, &raw))
            return false;
        *(char *)value = field->type == FIELD_BOOL ? (char)(*raw != 0) : *raw;
        return true;
    case FIELD_INT16:
    case FIELD_UINT16:
        if (!take(reader, 2, &raw))
            return false;
        *(int16_t *)value = load_be16(raw);
        return true;
    case FIELD_INT32:
        if (!take(reader, 4, &raw))
            return false;
        *(int32_t *)value = load_be32(raw);
        return true;
    case FIELD_INT64:
    case FIELD_FLOAT64:
        if (!take(reader, 8, &raw))
            return false;
        memcpy(value, &(int64_t){load_be64(raw)}, 8);
        return true;
    case FIELD_UUID:
        if (!take(reader, sizeof(struct uuid), &raw))
            return false;
        memcpy(value, raw, sizeof(struct uuid));
        return true;
    case FIELD_RECORDS:
        ((struct records *)value)->extent = NULL;
        return read_bytes(reader, false, nullable, &((struct records *)value)->bytes);
    case FIELD_STRING:
    case FIELD_BYTES:
        return read_bytes(reader, field->type == FIELD_STRING, nullable, value);
    case FIELD_STRUCT:
        break;
    }
    return read_struct(reader, field->schema, value);
}

static bool read_array(struct reader *reader, const struct field *field, bool nullable,
                       struct any_array *array)
{
    int64_t count;

    if (!read_length(reader, false, nullable, &count))
        return false;
    if (count <= 0) {
        *array = (struct any_array){.count = count < 0 ? NULL_ARRAY : 0};
        return true;
    }
    if (count > reader->end - reader->next)
        return fail(reader, "an array has more elements than the message has bytes");
    reader->decoder->element_limit -= count;
    if (reader->decoder->element_limit < 0)
        return fail(reader, "there are more array elements than request.max.elements allows");

    size_t size = field_element_size(field), array_size;
    if (ckd_mul(&array_size, size, count))
        return fail(reader, "an array is too large to hold");
    char *item = arena_alloc(reader->decoder->arena, array_size);
    *array = (struct any_array){.items = item, .count = (int32_t)count};
    for (; count > 0; count--, item += size)
        if (!read_value(reader, field, false, item))
            return false;
    return true;
}

static bool read_pointer(struct reader *reader, const struct field *field, bool nullable,
                         void **pointer)
{
    const char *presence = "\1";

    *pointer = NULL;
    if (nullable && !take(reader, 1, &presence))
        return false;
    if ((int8_t)*presence < 0)
        return true;
    *pointer = arena_alloc(reader->decoder->arena, field->schema->size);
    return read_struct(reader, field->schema, *pointer);
}

static inline bool read_field(struct reader *reader, const struct field *field, char *message)
{
    bool nullable = versions_include(field->nullable, reader->version);
    void *value = message + field->offset;
    bool done = field->is_array           ? read_array(reader, field, nullable, value)
                : field_is_pointer(field) ? read_pointer(reader, field, nullable, value)
                                          : read_value(reader, field, nullable, value);

    if (!done && reader->decoder->field == NULL)
        reader->decoder->field = field->name;
    return done;
}

static const struct field *find_tag(const struct schema *schema, uint32_t tag, int version)
{
    for (int i = 0; schema != NULL && i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        if (field->tag == (int64_t)tag && versions_include(field->versions, version))
            return field;
    }
    return NULL;
}

static bool read_tags(struct reader *reader, const struct schema *schema, char *message)
{
    uint32_t count;

    if (!read_varint(reader, &count))
        return false;
    for (; count > 0; count--) {
        struct reader inner = *reader;
        uint32_t tag;
        uint32_t size;
        if (!read_varint(reader, &tag) || !read_varint(reader, &size) ||
            !take(reader, size, &inner.next))
            return false;
        inner.end = reader->next;
        const struct field *field = find_tag(schema, tag, reader->version);
        if (field != NULL && !read_field(&inner, field, message))
            return false;
    }
    return true;
}

static bool read_struct(struct reader *reader, const struct schema *schema, char *message)
{
    const struct field *end = schema->fields + schema->field_count;

    memcpy(message, schema->defaults, schema->size);
    for (const struct field *field = schema->fields; field < end; field++)
        if (field->tag == NO_TAG && versions_include(field->versions, reader->version) &&
            !read_field(reader, field, message))
            return false;
    return !reader->flexible || read_tags(reader, schema, message);
}

static struct reader start_reading(struct decoder *decoder)
{
    const char *start = decoder->input.data != NULL ? decoder->input.data : "";
    return (struct reader){.decoder = decoder, .next = start, .end = start + decoder->input.size};
}

static void stop_reading(const struct reader *reader)
{
    reader->decoder->input = (struct bytes){reader->next, (size_t)(reader->end - reader->next)};
}

void *decode_message(struct decoder *decoder, const struct schema *schema, int version)
{
    struct reader reader = start_reading(decoder);
    char *message = arena_alloc(decoder->arena, schema->size);

    reader.version = version;
    reader.flexible = version >= schema->first_flexible;
    if (!read_struct(&reader, schema, message))
        return NULL;
    stop_reading(&reader);
    return message;
}

void *message_decode(const struct schema *schema, int version, struct bytes input,
                     struct arena *arena)
{
    struct decoder decoder = {.input = input, .arena = arena, .element_limit = INT32_MAX};
    return decode_message(&decoder, schema, version);
}

bool decode_skip_tags(struct decoder *decoder)
{
    struct reader reader = start_reading(decoder);
    bool done = read_tags(&reader, NULL, NULL);

    stop_reading(&reader);
    return done;
}
