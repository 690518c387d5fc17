#include "broker/cli/group_print.h"

#include "broker/cli/print.h"

void print_field(const json_t *object, const char *key)
{
    struct buffer text = {0};

    buffer_append_json_value(&text, json_object_get(object, key));
    print_line("%.*s", BYTES_ARGS(buffer_bytes(&text)));
    buffer_free(&text);
}

void print_status(const json_t *group)
{
    print_field(group, "status");
}

void print_findings(const json_t *findings, void (*print)(const char *format, ...))
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        json_int_t count = json_integer_value(json_object_get(finding, "count"));
        struct buffer where = {0};

        buffer_append_json_value(&where, json_object_get(finding, "subject"));
        if (!json_is_null(json_object_get(finding, "client"))) {
            buffer_printf(&where, ", client ");
            buffer_append_json_value(&where, json_object_get(finding, "client"));
        }
        if (count > 1)
            buffer_printf(&where, ", %lld times", count);
        print("%s: %s (%.*s)", json_string_value(json_object_get(finding, "severity")),
              json_string_value(json_object_get(finding, "kind")),
              BYTES_ARGS(buffer_bytes(&where)));
        print("  %s", json_string_value(json_object_get(finding, "evidence")));
        print("  %s", json_string_value(json_object_get(finding, "remedy")));
        buffer_free(&where);
    }
}

bool print_strict_verdict(const struct findings *findings)
{
    json_t *list = findings_to_json(findings);

    print_findings(list, print_error);
    json_decref(list);
    return findings->violation_count == 0;
}
