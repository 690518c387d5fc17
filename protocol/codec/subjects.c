#include "protocol/codec/subjects.h"

struct search {
    const struct subjects *subjects;
    int version;
};

#define ROLE_BIT(role) (1U << (role))

static bool value_matches(const struct subjects *subjects, const struct field *field,
                          const void *value)
{
    if (field->role == ROLE_PARTITION)
        return *(const int32_t *)value == subjects->partition;
    if (field->type == FIELD_UUID)
        return !uuid_is_zero(subjects->topic_id) &&
               uuid_equal(*(const struct uuid *)value, subjects->topic_id);
    return bytes_equal(*(const struct bytes *)value,
                       field->role == ROLE_GROUP ? subjects->group : subjects->topic);
}

/* Whether the struct, with one chain of structs inside it, matches every role in `wanted`. */
static bool finds(const struct search *search, const struct schema *schema, const char *message,
                  unsigned wanted)
{
    const struct field *end = schema->fields + schema->field_count;
    unsigned named = 0;

    for (const struct field *field = schema->fields; field < end; field++) {
        if ((wanted & ROLE_BIT(field->role)) == 0 ||
            !versions_include(field->versions, search->version))
            continue;
        named |= ROLE_BIT(field->role);
        struct any_array values = field_values(field, message);
        for (int32_t i = 0; i < values.count; i++)
            if (value_matches(search->subjects, field, field_value_at(field, values, i)))
                wanted &= ~ROLE_BIT(field->role);
    }
    /* All that it holds is about another group or topic. */
    if ((wanted & named) != 0)
        return false;
    for (const struct field *field = schema->fields; wanted != 0 && field < end; field++) {
        if (field->type != FIELD_STRUCT)
            continue;
        struct any_array values = field_values(field, message);
        for (int32_t i = 0; i < values.count; i++)
            if (finds(search, field->schema, field_value_at(field, values, i), wanted))
                return true;
    }
    return wanted == 0;
}

bool message_mentions(const struct schema *schema, int version, const void *message,
                      const struct subjects *subjects)
{
    struct search search = {subjects, version};
    unsigned wanted = (bytes_is_null(subjects->group) ? 0 : ROLE_BIT(ROLE_GROUP)) |
                      (bytes_is_null(subjects->topic) ? 0 : ROLE_BIT(ROLE_TOPIC)) |
                      (subjects->partition == ANY_PARTITION ? 0 : ROLE_BIT(ROLE_PARTITION));

    return finds(&search, schema, message, wanted);
}

void message_list_groups(const struct schema *schema, int version, const void *message,
                         struct arena *arena, struct bytes_array *groups)
{
    const struct field *end = schema->fields + schema->field_count;

    for (const struct field *field = schema->fields; field < end; field++) {
        if (!versions_include(field->versions, version))
            continue;
        struct any_array values = field_values(field, message);
        for (int32_t i = 0; i < values.count; i++) {
            const void *value = field_value_at(field, values, i);
            if (field->role == ROLE_GROUP)
                bytes_array_add(arena, groups, *(const struct bytes *)value);
            else if (field->type == FIELD_STRUCT)
                message_list_groups(field->schema, version, value, arena, groups);
        }
    }
}

enum kafka_error message_first_error(const struct schema *schema, const void *message)
{
    enum kafka_error error = KAFKA_NONE;
    const struct field *end = schema->fields + schema->field_count;

    for (const struct field *field = schema->fields; field < end && error == KAFKA_NONE; field++) {
        if (field->role == ROLE_ERROR)
            error = *(const int16_t *)((const char *)message + field->offset);
        if (field->type != FIELD_STRUCT)
            continue;
        struct any_array values = field_values(field, message);
        for (int32_t i = 0; i < values.count && error == KAFKA_NONE; i++)
            error = message_first_error(field->schema, field_value_at(field, values, i));
    }
    return error;
}

bool schema_has_role(const struct schema *schema, enum field_role role)
{
    for (int i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        if (field->role == role ||
            (field->type == FIELD_STRUCT && schema_has_role(field->schema, role)))
            return true;
    }
    return false;
}
