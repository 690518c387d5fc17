#include <ctype.h>
#include <stdio.h>

#include "protocol/generate/declaration.h"

static bool is_pointer(const struct declared_field *field)
{
    return field->nested != NULL && !field->is_array &&
           field->nullable.first <= field->nullable.last;
}

static void emit_member(const struct declared_field *field)
{
    if (field->nested != NULL)
        printf("    struct %s%s %s", field->nested->name, field->is_array ? "_array" : "",
               is_pointer(field) ? "*" : "");
    else if (field->is_array)
        printf("    struct %s ", field->primitive->array_type);
    else
        printf("    %s ", field->primitive->c_type);
    printf("%s;\n", field->name);
}

static void emit_struct(const struct declared_struct *declared)
{
    const char *name = declared->name;

    printf("\nstruct %s {\n", name);
    for (int i = 0; i < declared->field_count; i++)
        emit_member(&declared->fields[i]);
    printf("};\nextern const struct schema %s_schema;\n", name);
    printf("extern const struct %s %s_defaults;\n", name, name);
    printf("DECLARE_ARRAY(%s_array, struct %s);\n", name, name);
    printf("static inline struct %s *%s_add(struct arena *arena, struct %s_array *array)\n{\n",
           name, name, name);
    printf("    return array_add(arena, (struct any_array *)array, sizeof *array->items, "
           "&%s_defaults);\n}\n",
           name);
}

void emit_header(const struct declarations *declarations)
{
    puts("/* Generated from a .msg file. */\n#pragma once\n\n#include \"protocol/codec/schema.h\"");
    for (int i = 0; i < declarations->struct_count; i++)
        emit_struct(declarations->structs[i]);
    if (declarations->api != NULL)
        printf("\nextern const struct api_spec %s_api;\n", declarations->api);
}

static void emit_defaults(const struct declared_struct *declared);

static void emit_default(const struct declared_field *field)
{
    const char *text = field->default_text;
    bool is_null = text != NULL && strcmp(text, "null") == 0;

    if (field->is_array)
        printf("{.count = %s}", is_null ? "NULL_ARRAY" : "0");
    else if (is_pointer(field))
        printf("NULL");
    else if (field->nested != NULL)
        emit_defaults(field->nested);
    else if (strcmp(field->primitive->c_type, "struct bytes") == 0)
        printf("{%s, 0}", is_null ? "NULL" : "\"\"");
    else if (strncmp(field->primitive->c_type, "struct ", strlen("struct ")) == 0)
        printf("{.bytes = {0}}");
    else
        printf("%s", text != NULL ? text : "0");
}

static void emit_defaults(const struct declared_struct *declared)
{
    printf("{");
    for (int i = 0; i < declared->field_count; i++) {
        printf("%s.%s = ", i > 0 ? ", " : "", declared->fields[i].name);
        emit_default(&declared->fields[i]);
    }
    printf("}");
}

static void emit_field(const struct declared_struct *owner, const struct declared_field *field)
{
    printf("    {\"%s\", ", field->name);
    if (field->nested != NULL)
        printf("&%s_schema, ", field->nested->name);
    else
        printf("NULL, ");
    printf("{%d, %d}, {%d, %d}, offsetof(struct %s, %s), %d, %s, ROLE_", field->versions.first,
           field->versions.last, field->nullable.first, field->nullable.last, owner->name,
           field->name, field->tag,
           field->nested != NULL ? "FIELD_STRUCT" : field->primitive->field_type);
    for (const char *letter = field->role != NULL ? field->role : "none"; *letter != '\0'; letter++)
        putchar(toupper(*letter));
    printf(", %s},\n", field->is_array ? "true" : "false");
}

static void emit_schema(const struct declared_struct *declared)
{
    const char *name = declared->name;

    printf("\nconst struct %s %s_defaults = ", name, name);
    emit_defaults(declared);
    printf(";\nstatic const struct field %s_fields[] = {\n", name);
    for (int i = 0; i < declared->field_count; i++)
        emit_field(declared, &declared->fields[i]);
    printf("};\nconst struct schema %s_schema = {\"%s\", %s_fields, &%s_defaults, %d, "
           "sizeof(struct %s), %d};\n",
           name, name, name, name, declared->field_count, name, declared->first_flexible);
}

static void emit_api(const struct declarations *declarations)
{
    const char *api = declarations->api;

    printf("\nconst struct api_spec %s_api = {\"", api);
    for (const char *letter = api; *letter != '\0'; letter++)
        if (*letter != '_')
            putchar(letter == api || letter[-1] == '_' ? toupper(*letter) : *letter);
    printf("\", %d, {%d, %d}, &%s_request_schema, &%s_response_schema};\n", declarations->key,
           declarations->versions.first, declarations->versions.last, api, api);
}

void emit_tables(const struct declarations *declarations, const char *path)
{
    printf("/* Generated from a .msg file. */\n#include \"%s.h\"\n", path);
    for (int i = 0; i < declarations->struct_count; i++)
        emit_schema(declarations->structs[i]);
    if (declarations->api != NULL)
        emit_api(declarations);
}
