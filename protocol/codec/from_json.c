#include <ctype.h>

#include "protocol/codec/batch_view.h"
#include "protocol/codec/json.h"
#include "protocol/errors.h"

struct importer {
    struct arena *arena;
    struct problem *problem;
};

static bool import_struct(const struct importer *importer, const struct schema *schema,
                          const json_t *json, char *message);

static struct bytes text_of(const json_t *string)
{
    return (struct bytes){json_string_value(string), json_string_length(string)};
}

bool json_holds_bytes(const json_t *json)
{
    struct bytes hex = text_of(json_object_get(json, "hex"));

    if (bytes_is_null(hex))
        return json_is_string(json) || json_is_null(json);
    return json_object_size(json) == 1 && hex.size % 2 == 0 &&
           strspn(hex.data, "0123456789abcdefABCDEF") == hex.size;
}

static int hex_digit_value(char digit)
{
    return digit <= '9' ? digit - '0' : tolower(digit) - 'a' + 10;
}

bool bytes_from_json(const json_t *json, struct arena *arena, struct bytes *bytes)
{
    if (!json_holds_bytes(json))
        return false;
    if (!json_is_object(json)) {
        *bytes = arena_copy(arena, text_of(json));
        return true;
    }
    struct bytes hex = text_of(json_object_get(json, "hex"));
    char *data = arena_calloc(arena, hex.size / 2 + 1, 1);
    for (size_t i = 0; i < hex.size; i += 2)
        data[i / 2] = (char)(hex_digit_value(hex.data[i]) << 4 | hex_digit_value(hex.data[i + 1]));
    *bytes = (struct bytes){data, hex.size / 2};
    return true;
}

static bool refuse(const struct importer *importer, const struct field *field, const char *wanted)
{
    return problem_set(importer->problem, "%s must be %s", field->name, wanted);
}

static bool import_integer(const struct importer *importer, const struct field *field,
                           const json_t *json, void *value)
{
    size_t size = field_element_size(field);
    int64_t most = field->type == FIELD_UINT16 ? UINT16_MAX : INT64_MAX >> (64 - 8 * size);
    int64_t least = field->type == FIELD_UINT16 ? 0 : -most - 1;
    int64_t number = json_integer_value(json);
    enum kafka_error error;

    if (field->role == ROLE_ERROR && kafka_error_parse(text_of(json), &error))
        number = error;
    else if (!json_is_integer(json) || number < least || number > most)
        return problem_set(importer->problem, "%s must be a whole number from %lld to %lld",
                           field->name, (long long)least, (long long)most);
    memcpy(value, &number, size); /* The host is little-endian. */
    return true;
}

static bool import_records(const struct importer *importer, const struct field *field,
                           const json_t *json, struct records *records)
{
    struct buffer stream = {0};
    bool built = true;

    if (bytes_from_json(json, importer->arena, &records->bytes))
        return true;
    if (!json_is_array(json))
        return refuse(importer, field, "a list of batches, or bytes");
    for (size_t i = 0; built && i < json_array_size(json); i++) {
        struct batch_view view;
        built =
            import_struct(importer, &batch_view_schema, json_array_get(json, i), (char *)&view) &&
            batch_view_build(&view, &stream, importer->problem);
    }
    records->bytes = arena_copy(importer->arena, buffer_bytes(&stream));
    buffer_free(&stream);
    return built;
}

static bool import_value(const struct importer *importer, const struct field *field,
                         const json_t *json, void *value)
{
    switch ((enum field_type)field->type) {
    case FIELD_BOOL:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json) || refuse(importer, field, "true or false");
    case FIELD_FLOAT64:
        *(double *)value = json_number_value(json);
        return json_is_number(json) || refuse(importer, field, "a number");
    case FIELD_UUID:
        return uuid_from_text(text_of(json), value) || refuse(importer, field, "a 22-character id");
    case FIELD_STRING:
    case FIELD_BYTES:
        if (json_is_integer(json)) {
            *(struct bytes *)value =
                arena_printf(importer->arena, "%" JSON_INTEGER_FORMAT, json_integer_value(json));
            return true;
        }
        if (json_is_boolean(json)) {
            *(struct bytes *)value = json_is_true(json) ? BYTES("true") : BYTES("false");
            return true;
        }
        return bytes_from_json(json, importer->arena, value) || refuse(importer, field, "text");
    case FIELD_RECORDS:
        return import_records(importer, field, json, value);
    case FIELD_STRUCT:
        return json_is_object(json) ? import_struct(importer, field->schema, json, value)
                                    : refuse(importer, field, "an object");
    default:
        return import_integer(importer, field, json, value);
    }
}

static bool import_array(const struct importer *importer, const struct field *field,
                         const json_t *json, struct any_array *array)
{
    size_t size = field_element_size(field);
    size_t count = json_array_size(json);

    if (json_is_null(json)) {
        *array = (struct any_array){.count = NULL_ARRAY};
        return true;
    }
    if (!json_is_array(json))
        return refuse(importer, field, "a list");
    char *items = arena_calloc(importer->arena, count, size);
    *array = (struct any_array){.items = items, .count = (int32_t)count};
    for (size_t i = 0; i < count; i++)
        if (!import_value(importer, field, json_array_get(json, i), items + size * i))
            return false;
    return true;
}

static bool import_field(const struct importer *importer, const struct field *field,
                         const json_t *json, void *value)
{
    if (field->is_array)
        return import_array(importer, field, json, value);
    if (field_is_pointer(field)) {
        void *nested = json_is_null(json) ? NULL : schema_new(field->schema, importer->arena);
        *(void **)value = nested;
        return nested == NULL || import_value(importer, field, json, nested);
    }
    return import_value(importer, field, json, value);
}

static const struct field *find_field(const struct schema *schema, const char *name)
{
    for (int i = 0; i < schema->field_count; i++)
        if (strcmp(schema->fields[i].name, name) == 0)
            return &schema->fields[i];
    return NULL;
}

static bool import_struct(const struct importer *importer, const struct schema *schema,
                          const json_t *json, char *message)
{
    const char *key;
    json_t *value;

    memcpy(message, schema->defaults, schema->size);
    if (!json_is_object(json))
        return problem_set(importer->problem, "%s must be an object", schema->name);
    json_object_foreach ((json_t *)json, key, value) {
        const struct field *field = find_field(schema, key);
        if (field == NULL)
            return problem_set(importer->problem, "%s has no field %s", schema->name, key);
        if (!import_field(importer, field, value, message + field->offset))
            return false;
    }
    return true;
}

void *message_from_json(const struct schema *schema, const json_t *json, struct arena *arena,
                        struct problem *problem)
{
    struct importer importer = {.arena = arena, .problem = problem};
    void *message = arena_alloc(arena, schema->size);

    return import_struct(&importer, schema, json, message) ? message : NULL;
}
