/* Prints, as JSON, the tables that the codec was built with. */
#include <stdlib.h>

#include "protocol/codec/catalog.h"
#include "protocol/codec/json.h"
#include "protocol/messages.h"

static json_t *describe_fields(const struct schema *schema);

static json_t *describe_field(const struct schema *schema, const struct field *field)
{
    static const char *const types[] = {
        [FIELD_BOOL] = "bool",       [FIELD_INT8] = "int8",       [FIELD_INT16] = "int16",
        [FIELD_UINT16] = "uint16",   [FIELD_INT32] = "int32",     [FIELD_INT64] = "int64",
        [FIELD_FLOAT64] = "float64", [FIELD_UUID] = "uuid",       [FIELD_STRING] = "string",
        [FIELD_BYTES] = "bytes",     [FIELD_RECORDS] = "records", [FIELD_STRUCT] = "struct",
    };
    struct field plain = *field;
    struct schema alone = {.fields = &plain, .field_count = 1};

    /* So that neither an error's name nor a secret's mask stands in for the default. */
    plain.name = "default";
    plain.role = ROLE_NONE;
    json_t *described = message_to_json(&alone, field->versions.first, schema->defaults);
    json_object_update_new(described,
                           json_pack("{s:s,s:s+,s:[i,i],s:[i,i],s:i,s:o}", "name", field->name,
                                     "type", field->is_array ? "[]" : "", types[field->type],
                                     "versions", field->versions.first, field->versions.last,
                                     "nullable", field->nullable.first, field->nullable.last, "tag",
                                     field->tag, "fields", describe_fields(field->schema)));
    return described;
}

static json_t *describe_fields(const struct schema *schema)
{
    json_t *fields = json_array();

    for (int i = 0; schema != NULL && i < schema->field_count; i++)
        json_array_append_new(fields, describe_field(schema, &schema->fields[i]));
    return fields;
}

static void add_message(json_t *messages, const char *name, const char *suffix,
                        const struct api_spec *api, const struct schema *schema)
{
    json_array_append_new(
        messages, json_pack("{s:s+,s:i,s:[i,i],s:i,s:o}", "name", name, suffix, "key", api->key,
                            "versions", api->versions.first, api->versions.last, "first_flexible",
                            schema->first_flexible, "fields", describe_fields(schema)));
}

int main(void)
{
    const struct api_spec embedded = {.key = -1, .versions = {0, 3}};
    json_t *messages = json_array();

    for (const struct api_spec *const *api = api_catalog; *api != NULL; api++) {
        add_message(messages, (*api)->name, "Request", *api, (*api)->request);
        add_message(messages, (*api)->name, "Response", *api, (*api)->response);
    }
    add_message(messages, "ConsumerProtocol", "Subscription", &embedded,
                &consumer_protocol_subscription_schema);
    add_message(messages, "ConsumerProtocol", "Assignment", &embedded,
                &consumer_protocol_assignment_schema);
    int status = json_dumpf(messages, stdout, 0) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    json_decref(messages);
    return status;
}
