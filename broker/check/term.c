#include "broker/check/term.h"

#include <ctype.h>
#include <stdlib.h>

constexpr int DEEPEST_NESTING = 16;
constexpr int MOST_REPEATS = 200 << 20;

struct parser {
    const char *next;
    struct arena *arena;
    struct problem *problem;
    int depth;
};

static const char *const relation_signs[RELATION_COUNT] = {"=", "!=", "<=", ">=", "<", ">", "~"};

static struct term *parse_value(struct parser *parser);

static bool accept(struct parser *parser, const char *sign)
{
    if (strncmp(parser->next, sign, strlen(sign)) != 0)
        return false;
    parser->next += strlen(sign);
    return true;
}

static void skip_spaces(struct parser *parser)
{
    parser->next += strspn(parser->next, " ");
}

static struct term *expected(struct parser *parser, const char *what)
{
    if (*parser->next == '\0')
        problem_set(parser->problem, "expected %s at the end of the line", what);
    else
        problem_set(parser->problem, "expected %s at: %.40s", what, parser->next);
    return NULL;
}

static struct term *new_term(struct parser *parser, enum term_kind kind, size_t text_size)
{
    struct term *term = arena_calloc(parser->arena, 1, sizeof *term);

    term->kind = kind;
    term->text = arena_copy(parser->arena, (struct bytes){parser->next, text_size}).data;
    parser->next += text_size;
    return term;
}

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

size_t term_name_length(const char *text)
{
    size_t size = 0;

    while (is_name_letter(text[size]) || (text[size] == '.' && is_name_letter(text[size + 1])))
        size++;
    return size;
}

/* `text` is just after an opening quote. Stops at the closing one, or at the end. */
static size_t quoted_length(const char *text)
{
    size_t size = 0;

    while (text[size] != '\0' && text[size] != '"')
        size += text[size] == '\\' && text[size + 1] != '\0' ? 2 : 1;
    return size;
}

const char *term_skip(const char *text)
{
    for (int depth = 0; *text != '\0' && (depth > 0 || *text != ' '); text += *text != '\0') {
        if (*text == '"')
            text += 1 + quoted_length(text + 1);
        else if (strchr("[({", *text) != NULL)
            depth++;
        else if (strchr("])}", *text) != NULL)
            depth--;
    }
    return text;
}

bool term_starts_field(const char *text)
{
    size_t size = term_name_length(text);

    return size > 0 && text[size] != '\0' && strchr("=!<>~#[", text[size]) != NULL;
}

static size_t word_length(const char *text)
{
    size_t size = 0;

    while (strchr(" |\"[](){}", text[size]) == NULL) {
        const char *brace = strncmp(text + size, "${", 2) == 0 ? strchr(text + size, '}') : NULL;
        size = brace != NULL ? (size_t)(brace + 1 - text) : size + 1;
    }
    return size;
}

static struct term *parse_quoted(struct parser *parser)
{
    struct term *term = new_term(parser, TERM_QUOTED, quoted_length(parser->next));
    char *end;

    term->repeat = 1;
    if (!accept(parser, "\""))
        return expected(parser, "a closing quote");
    if (!accept(parser, "*"))
        return term;
    term->repeat = strtol(parser->next, &end, 10);
    if (end == parser->next || term->repeat < 0 ||
        term->repeat > MOST_REPEATS / (long)MAX(strlen(term->text), 1))
        return expected(parser, "a count that gives at most 200 MB");
    parser->next = end;
    return term;
}

static struct term *parse_list(struct parser *parser, const char *closer)
{
    struct term *list = new_term(parser, TERM_LIST, 0);
    struct term **last = &list->children;

    list->ordered = *closer == ')';
    for (skip_spaces(parser); !accept(parser, closer); skip_spaces(parser)) {
        if (*parser->next == '\0' || list->open)
            return expected(parser, closer);
        list->open = accept(parser, "...");
        if (list->open)
            continue;
        *last = parse_value(parser);
        if (*last == NULL)
            return NULL;
        last = &(*last)->next;
    }
    return list;
}

static struct term *parse_field(struct parser *parser)
{
    if (!term_starts_field(parser->next))
        return parse_value(parser);

    const char *key = new_term(parser, TERM_WORD, term_name_length(parser->next))->text;
    enum reach reach = accept(parser, "[]")  ? REACH_ALL
                       : accept(parser, "#") ? REACH_COUNT
                                             : REACH_EACH;
    enum relation relation = RELATION_IS;
    while (relation < RELATION_COUNT && !accept(parser, relation_signs[relation]))
        relation++;
    if (relation == RELATION_COUNT)
        return expected(parser, "=");
    struct term *field = parse_value(parser);
    if (field != NULL) {
        field->key = key;
        field->reach = reach;
        field->relation = relation;
    }
    return field;
}

static struct term *parse_fields(struct parser *parser, struct term *object)
{
    struct term **last = &object->children;

    for (skip_spaces(parser); strchr("}&", *parser->next) == NULL; skip_spaces(parser)) {
        const char *start = parser->next;
        if (strncmp(start, "->", 2) == 0)
            break;
        *last = parse_field(parser);
        if (*last == NULL)
            return NULL;
        (*last)->source = (struct bytes){start, (size_t)(parser->next - start)};
        last = &(*last)->next;
    }
    return object;
}

static struct term *parse_simple(struct parser *parser)
{
    if (accept(parser, "\""))
        return parse_quoted(parser);
    if (accept(parser, "["))
        return parse_list(parser, "]");
    if (accept(parser, "("))
        return parse_list(parser, ")");
    if (accept(parser, "?")) {
        size_t size = term_name_length(parser->next);
        return size > 0 ? new_term(parser, TERM_CAPTURE, size) : expected(parser, "a name");
    }

    struct term *term = new_term(parser, TERM_WORD, word_length(parser->next));
    if (accept(parser, "{")) {
        term->kind = TERM_OBJECT;
        if (parse_fields(parser, term) == NULL)
            return NULL;
        return accept(parser, "}") ? term : expected(parser, "}");
    }
    if (strcmp(term->text, "*") == 0)
        term->kind = TERM_ANY;
    return *term->text != '\0' ? term : expected(parser, "a value");
}

static struct term *parse_alternatives(struct parser *parser)
{
    struct term *first = parse_simple(parser);

    if (first == NULL || *parser->next != '|')
        return first;
    struct term *either = new_term(parser, TERM_EITHER, 0);
    either->children = first;
    for (struct term *last = first; accept(parser, "|"); last = last->next) {
        last->next = parse_simple(parser);
        if (last->next == NULL)
            return NULL;
    }
    return either;
}

static struct term *parse_value(struct parser *parser)
{
    if (++parser->depth > DEEPEST_NESTING)
        return expected(parser, "fewer levels of brackets");
    struct term *term = parse_alternatives(parser);
    parser->depth--;
    return term;
}

struct term *term_parse_fields(const char **text, struct arena *arena, struct problem *problem)
{
    struct parser parser = {.next = *text, .arena = arena, .problem = problem};
    struct term *object = parse_fields(&parser, new_term(&parser, TERM_OBJECT, 0));

    *text = parser.next;
    return object;
}
