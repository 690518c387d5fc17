#include <stdio.h>
#include <stdlib.h>

#include "protocol/generate/declaration.h"

constexpr int INDENT = 2;
constexpr int DEEPEST = 8;
constexpr int MOST_WORDS = 16;

static const struct primitive primitives[] = {
    {"bool", "bool", NULL, "FIELD_BOOL"},
    {"int8", "int8_t", "int8_array", "FIELD_INT8"},
    {"int16", "int16_t", "int16_array", "FIELD_INT16"},
    {"uint16", "uint16_t", NULL, "FIELD_UINT16"},
    {"int32", "int32_t", "int32_array", "FIELD_INT32"},
    {"int64", "int64_t", "int64_array", "FIELD_INT64"},
    {"float64", "double", NULL, "FIELD_FLOAT64"},
    {"uuid", "struct uuid", "uuid_array", "FIELD_UUID"},
    {"string", "struct bytes", "bytes_array", "FIELD_STRING"},
    {"bytes", "struct bytes", "bytes_array", "FIELD_BYTES"},
    {"records", "struct records", NULL, "FIELD_RECORDS"},
};

struct parser {
    const char *path;
    int line;
    struct arena *arena;
    struct declarations *declarations;
    struct declared_struct *open[DEEPEST]; /* The message, then the structs nested in it. */
    int open_count;
    const char *words[MOST_WORDS + 1];
    int next_word;
};

[[noreturn]] static void refuse(const struct parser *parser, const char *cause, const char *word)
{
    fprintf(stderr, "%s:%d: %s: %s\n", parser->path, parser->line, cause, word);
    exit(EXIT_FAILURE);
}

static const char *peek(const struct parser *parser)
{
    const char *word = parser->words[parser->next_word];
    return word != NULL ? word : "";
}

static const char *take(struct parser *parser)
{
    if (*peek(parser) == '\0')
        refuse(parser, "the line ends early", parser->words[0]);
    return parser->words[parser->next_word++];
}

static bool accept(struct parser *parser, const char *word)
{
    bool matches = strcmp(peek(parser), word) == 0;
    parser->next_word += matches;
    return matches;
}

static bool number_is_next(const struct parser *parser)
{
    return *peek(parser) >= '0' && *peek(parser) <= '9';
}

/* "3", "3+" or "3-7". */
static struct versions take_versions(struct parser *parser)
{
    const char *word = take(parser);
    char *rest;
    int16_t first = (int16_t)strtol(word, &rest, 10);
    int16_t last = first;

    if (strcmp(rest, "+") == 0)
        return (struct versions){first, INT16_MAX};
    if (*rest == '-')
        last = (int16_t)strtol(rest + 1, &rest, 10);
    if (*rest != '\0')
        refuse(parser, "not a number or range of versions", word);
    return (struct versions){first, last};
}

static int take_flexible(struct parser *parser)
{
    return accept(parser, "flexible") ? take_versions(parser).first : NEVER_FLEXIBLE;
}

static void close_structs(struct parser *parser, int depth)
{
    struct declarations *declarations = parser->declarations;

    while (parser->open_count > depth) {
        struct declared_struct *closed = parser->open[--parser->open_count];
        if (closed->field_count == 0)
            refuse(parser, "an unknown type, or a struct with no fields", closed->name);
        if (declarations->struct_count == MOST_STRUCTS)
            refuse(parser, "too many structs", closed->name);
        declarations->structs[declarations->struct_count++] = closed;
    }
}

static struct declared_struct *open_struct(struct parser *parser, const char *name,
                                           int first_flexible)
{
    struct declared_struct *opened = arena_calloc(parser->arena, 1, sizeof *opened);

    if (parser->open_count == DEEPEST)
        refuse(parser, "nested too deeply", name);
    opened->name = name;
    opened->first_flexible = first_flexible;
    parser->open[parser->open_count++] = opened;
    return opened;
}

static void parse_heading(struct parser *parser)
{
    struct declarations *declarations = parser->declarations;
    const char *word = take(parser);

    if (strcmp(word, "api") == 0) {
        declarations->api = take(parser);
        declarations->key = accept(parser, "key") ? take_versions(parser).first : -1;
        if (declarations->key < 0 || !accept(parser, "versions"))
            refuse(parser, "expected", "api NAME key N versions A-B [flexible N+]");
        declarations->versions = take_versions(parser);
        declarations->first_flexible = take_flexible(parser);
    } else if (strcmp(word, "message") == 0) {
        const char *name = take(parser);
        open_struct(parser, name, take_flexible(parser));
    } else if (declarations->api != NULL &&
               (strcmp(word, "request") == 0 || strcmp(word, "response") == 0)) {
        open_struct(parser, arena_printf(parser->arena, "%s_%s", declarations->api, word).data,
                    declarations->first_flexible);
    } else {
        refuse(parser, "expected api, request, response or message", word);
    }
}

static void parse_type(struct parser *parser, struct declared_field *field)
{
    const struct declarations *declarations = parser->declarations;
    const struct declared_struct *message = parser->open[0];
    const char *type = take(parser);

    field->is_array = strncmp(type, "[]", 2) == 0;
    type += field->is_array ? 2 : 0;
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (strcmp(type, primitives[i].name) == 0) {
            field->primitive = &primitives[i];
            if (field->is_array && field->primitive->array_type == NULL)
                refuse(parser, "no arrays of this type", type);
            return;
        }
    }
    const char *name = arena_printf(parser->arena, "%s_%s", message->name, type).data;
    for (int i = 0; i < declarations->struct_count; i++) {
        const char *earlier = declarations->structs[i]->name;
        if (strcmp(earlier, name) == 0 || strcmp(earlier, type) == 0) {
            field->nested = declarations->structs[i];
            return;
        }
    }
    field->nested = open_struct(parser, name, message->first_flexible);
}

static void parse_field(struct parser *parser)
{
    struct declared_struct *owner = parser->open[parser->open_count - 1];

    if (owner->field_count == MOST_FIELDS)
        refuse(parser, "too many fields", owner->name);
    struct declared_field *field = &owner->fields[owner->field_count++];
    *field = (struct declared_field){
        .name = take(parser), .versions = {0, INT16_MAX}, .nullable = {1, 0}, .tag = NO_TAG};
    parse_type(parser, field);
    if (number_is_next(parser))
        field->versions = take_versions(parser);
    if (accept(parser, "nullable"))
        field->nullable = number_is_next(parser) ? take_versions(parser) : field->versions;
    if (accept(parser, "tag"))
        field->tag = take_versions(parser).first;
    if (accept(parser, "default"))
        field->default_text = take(parser);
    if (accept(parser, "is"))
        field->role = take(parser);
    else if (strstr(field->name, "error_code") != NULL)
        field->role = "error";
}

static void parse_line(struct parser *parser, char *line)
{
    int depth = (int)strspn(line, " ") / INDENT;
    int count = 0;

    line[strcspn(line, "#")] = '\0';
    for (char *word = strtok(line, " \r\n"); word != NULL && count < MOST_WORDS;
         word = strtok(NULL, " \r\n"))
        parser->words[count++] = arena_copy(parser->arena, bytes_of(word)).data;
    parser->words[count] = NULL;
    parser->next_word = 0;
    if (count == 0)
        return;
    if (depth > parser->open_count)
        refuse(parser, "indented too far", peek(parser));
    close_structs(parser, depth);
    if (depth == 0)
        parse_heading(parser);
    else
        parse_field(parser);
    if (*peek(parser) != '\0')
        refuse(parser, "unexpected word", peek(parser));
}

struct declarations *parse_declarations(const char *path, struct arena *arena)
{
    struct parser parser = {.path = path, .arena = arena};
    FILE *file = fopen(path, "r");
    char line[512];

    if (file == NULL)
        refuse(&parser, "cannot open", path);
    parser.declarations = arena_calloc(arena, 1, sizeof *parser.declarations);
    while (fgets(line, sizeof line, file) != NULL) {
        parser.line++;
        parse_line(&parser, line);
    }
    close_structs(&parser, 0);
    fclose(file);
    return parser.declarations;
}
