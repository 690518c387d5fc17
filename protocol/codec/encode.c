#include "protocol/codec/encode.h"

#include "protocol/support/byte_order.h"

constexpr int LONGEST_VARINT = 5;

struct writer {
    struct buffer *out;
    struct buffer *splices;
    int version;
    bool flexible;
    bool string_too_long;
};

static void write_struct(struct writer *writer, const struct schema *schema, const char *message);

static inline void write_varint(struct buffer *out, uint32_t value)
{
    char *next = buffer_reserve(out, LONGEST_VARINT);

    for (; value >= 0x80; value >>= 7)
        *next++ = (char)(value | 0x80);
    *next++ = (char)value;
    out->size = (size_t)(next - out->data);
}

static inline void write_length(struct writer *writer, bool is_short, int32_t length)
{
    if (writer->flexible)
        write_varint(writer->out, (uint32_t)length + 1);
    else if (is_short)
        store_be16(buffer_extend(writer->out, 2), (int16_t)length);
    else
        store_be32(buffer_extend(writer->out, 4), length);
}

/* What a message borrows, it can repeat at no cost until here. */
static inline bool is_overfull(const struct writer *writer)
{
    return writer->out->size > MOST_ENCODED_BYTES;
}

static inline void write_bytes(struct writer *writer, bool is_string, bool nullable,
                               struct bytes value)
{
    writer->string_too_long |= is_string && value.size > INT16_MAX;
    write_length(writer, is_string, nullable && bytes_is_null(value) ? -1 : (int32_t)value.size);
    if (!is_overfull(writer))
        buffer_append(writer->out, value.data, value.size);
}

static void write_records(struct writer *writer, bool nullable, const struct records *records)
{
    if (records->extent == NULL) {
        write_bytes(writer, false, nullable, records->bytes);
        return;
    }
    write_length(writer, false, (int32_t)records->extent->size);
    struct splice splice = {.at = writer->out->size, .extent = records->extent};
    buffer_append(writer->splices, &splice, sizeof splice);
}

static inline void write_value(struct writer *writer, const struct field *field, bool nullable,
                               const void *value)
{
    int64_t wide;

    switch ((enum field_type)field->type) {
    case FIELD_BOOL:
    case FIELD_INT8:
        buffer_append(writer->out, value, 1);
        break;
    case FIELD_INT16:
    case FIELD_UINT16:
        store_be16(buffer_extend(writer->out, 2), *(const int16_t *)value);
        break;
    case FIELD_INT32:
        store_be32(buffer_extend(writer->out, 4), *(const int32_t *)value);
        break;
    case FIELD_INT64:
    case FIELD_FLOAT64:
        memcpy(&wide, value, sizeof wide);
        store_be64(buffer_extend(writer->out, 8), wide);
        break;
    case FIELD_UUID:
        buffer_append(writer->out, value, sizeof(struct uuid));
        break;
    case FIELD_STRING:
    case FIELD_BYTES:
        write_bytes(writer, field->type == FIELD_STRING, nullable, *(const struct bytes *)value);
        break;
    case FIELD_RECORDS:
        write_records(writer, nullable, value);
        break;
    case FIELD_STRUCT:
        write_struct(writer, field->schema, value);
        break;
    }
}

static void write_array(struct writer *writer, const struct field *field, bool nullable,
                        const struct any_array *array)
{
    size_t size = field_element_size(field);

    write_length(writer, false, nullable ? array->count : MAX(array->count, 0));
    /* Structs are still visited, for the extents in them. */
    if (field->type != FIELD_STRUCT && is_overfull(writer))
        return;
    for (int32_t i = 0; i < array->count; i++)
        write_value(writer, field, false, (const char *)array->items + size * (size_t)i);
}

static void write_pointer(struct writer *writer, const struct field *field, bool nullable,
                          const void *pointer)
{
    if (nullable)
        *buffer_extend(writer->out, 1) = (char)(pointer != NULL ? 1 : -1);
    if (pointer != NULL || !nullable)
        write_struct(writer, field->schema, pointer != NULL ? pointer : field->schema->defaults);
}

static inline void write_field(struct writer *writer, const struct field *field,
                               const char *message)
{
    bool nullable = versions_include(field->nullable, writer->version);
    const void *value = message + field->offset;

    if (field->is_array)
        write_array(writer, field, nullable, value);
    else if (field_is_pointer(field))
        write_pointer(writer, field, nullable, *(void *const *)value);
    else
        write_value(writer, field, nullable, value);
}

static bool has_default(const struct field *field, const char *message, const char *defaults)
{
    const void *value = message + field->offset;
    const void *usual = defaults + field->offset;

    if (field->is_array)
        return ((const struct any_array *)value)->count == ((const struct any_array *)usual)->count;
    if (field_is_pointer(field))
        return *(void *const *)value == NULL;
    if (field->type == FIELD_STRUCT) {
        for (int i = 0; i < field->schema->field_count; i++)
            if (!has_default(&field->schema->fields[i], value, usual))
                return false;
        return true;
    }
    if (field->type == FIELD_STRING || field->type == FIELD_BYTES) {
        const struct bytes *a = value;
        const struct bytes *b = usual;
        return bytes_is_null(*a) == bytes_is_null(*b) && bytes_equal(*a, *b);
    }
    return memcmp(value, usual, field_element_size(field)) == 0;
}

/* The set tagged field with the lowest tag above `after`: tags must ascend on the wire. */
static const struct field *next_tagged(const struct writer *writer, const struct schema *schema,
                                       const char *message, const struct field *after)
{
    const struct field *next = NULL;

    for (int i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        if (field->tag > (after != NULL ? after->tag : NO_TAG) &&
            (next == NULL || field->tag < next->tag) &&
            versions_include(field->versions, writer->version) &&
            !has_default(field, message, schema->defaults))
            next = field;
    }
    return next;
}

static void write_tags(struct writer *writer, const struct schema *schema, const char *message)
{
    struct buffer *out = writer->out;
    size_t count_at = out->size;
    struct buffer value = {0};

    /* No struct has more than 127 tags, so their count is one byte. */
    *buffer_extend(out, 1) = 0;
    for (const struct field *field = next_tagged(writer, schema, message, NULL); field != NULL;
         field = next_tagged(writer, schema, message, field)) {
        value.size = 0;
        writer->out = &value;
        write_field(writer, field, message);
        write_varint(out, (uint32_t)field->tag);
        write_varint(out, (uint32_t)value.size);
        buffer_append(out, value.data, value.size);
        out->data[count_at]++;
    }
    writer->out = out;
    buffer_free(&value);
}

static void write_struct(struct writer *writer, const struct schema *schema, const char *message)
{
    const struct field *end = schema->fields + schema->field_count;
    bool has_tags = false;

    for (const struct field *field = schema->fields; field < end; field++) {
        if (field->tag != NO_TAG)
            has_tags = true;
        else if (versions_include(field->versions, writer->version))
            write_field(writer, field, message);
    }
    if (writer->flexible && has_tags)
        write_tags(writer, schema, message);
    else if (writer->flexible)
        *buffer_extend(writer->out, 1) = 0;
}

bool message_encode(const struct schema *schema, int version, const void *message,
                    struct buffer *out, struct buffer *splices)
{
    struct writer writer = {
        .out = out,
        .splices = splices,
        .version = version,
        .flexible = version >= schema->first_flexible,
    };

    write_struct(&writer, schema, message);
    return !writer.string_too_long && !is_overfull(&writer);
}
