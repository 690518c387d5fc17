#include "broker/check/match.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "broker/check/shape.h"
#include "protocol/codec/decode.h"
#include "protocol/errors.h"
#include "protocol/support/byte_order.h"

struct matcher {
    struct scope scope;
    const struct schema *schema;
    int version;
    bool mistaken;
};

static bool match_value(struct matcher *matcher, const struct term *term, enum relation relation,
                        json_t *actual);

static bool mistake(struct matcher *matcher)
{
    matcher->mistaken = true;
    return false;
}

static bool differs(struct matcher *matcher, struct bytes expected, const json_t *actual)
{
    struct buffer shown = {0};

    if (matcher->mistaken)
        return false;
    value_print(actual, &shown);
    problem_set(matcher->scope.problem, "expected %.*s, got %s", BYTES_ARGS(expected), shown.data);
    buffer_free(&shown);
    return false;
}

static void collect_errors(json_t *value, json_t *errors)
{
    const char *key;
    json_t *child;

    for (size_t i = 0; i < json_array_size(value); i++)
        collect_errors(json_array_get(value, i), errors);
    json_object_foreach (value, key, child) {
        if (strstr(key, "error_code") == NULL)
            collect_errors(child, errors);
        else if (!json_is_string(child) || strcmp(json_string_value(child), "NONE") != 0)
            json_array_append(errors, child);
    }
}

json_t *match_list_errors(json_t *reply)
{
    json_t *errors = json_array();

    collect_errors(reply, errors);
    return errors;
}

static bool numbers_relate(const char *actual, enum relation relation, const char *expected)
{
    char *actual_end;
    char *expected_end;
    long long left = strtoll(actual, &actual_end, 10);
    long long right = strtoll(expected, &expected_end, 10);

    if (actual_end == actual || *actual_end != '\0' || *expected_end != '\0')
        return false;
    return relation == RELATION_AT_MOST    ? left <= right
           : relation == RELATION_AT_LEAST ? left >= right
           : relation == RELATION_BELOW    ? left < right
                                           : left > right;
}

/* Settings come as text, so 1000 and "1000" count as equal. */
static bool relates(const json_t *actual, enum relation relation, const json_t *expected)
{
    struct buffer left = {0};
    struct buffer right = {0};
    bool holds = relation == RELATION_IS && json_equal(actual, expected);

    if (!holds && value_append_text(actual, &left) && value_append_text(expected, &right)) {
        buffer_append(&left, "", 1);
        buffer_append(&right, "", 1);
        if (relation == RELATION_IS)
            holds = bytes_equal(buffer_bytes(&left), buffer_bytes(&right));
        else if (relation == RELATION_LIKE)
            holds = fnmatch(right.data, left.data, 0) == 0;
        else
            holds = numbers_relate(left.data, relation, right.data);
    }
    buffer_free(&left);
    buffer_free(&right);
    return holds;
}

/* Pairs each item with an element that is not yet taken, from `first` on if the order matters. */
static bool match_items(struct matcher *matcher, const struct term *item, bool ordered,
                        json_t *elements, bool *taken, size_t first)
{
    if (item == NULL)
        return true;
    for (size_t i = first; i < json_array_size(elements) && !matcher->mistaken; i++) {
        if (taken[i] || !match_value(matcher, item, RELATION_IS, json_array_get(elements, i)))
            continue;
        taken[i] = true;
        if (match_items(matcher, item->next, ordered, elements, taken, ordered ? i + 1 : 0))
            return true;
        taken[i] = false;
        /* Another element equal to this one, or a later one in order, would fare no better. */
        if (ordered || item->kind == TERM_WORD || item->kind == TERM_QUOTED)
            break;
    }
    return false;
}

static bool match_list(struct matcher *matcher, const struct term *list, json_t *actual)
{
    size_t count = 0;

    for (const struct term *item = list->children; item != NULL; item = item->next)
        count++;
    if (!json_is_array(actual) || (!list->open && json_array_size(actual) != count))
        return false;
    bool *taken = xcalloc(json_array_size(actual) + 1, sizeof *taken);
    bool matches = match_items(matcher, list->children, list->ordered, actual, taken, 0);
    free(taken);
    return matches;
}

/* Whether there are values, and each of them matches. */
static bool match_each(struct matcher *matcher, const struct term *term, enum relation relation,
                       json_t *values)
{
    for (size_t i = 0; i < json_array_size(values); i++)
        if (!match_value(matcher, term, relation, json_array_get(values, i)))
            return false;
    return json_array_size(values) > 0;
}

static bool names_errors(struct matcher *matcher, const struct term *term)
{
    enum kafka_error error;

    for (const struct term *choice = term->children; choice != NULL; choice = choice->next)
        if (!names_errors(matcher, choice))
            return false;
    if (term->kind != TERM_WORD || *term->text == '$' ||
        kafka_error_parse(bytes_of(term->text), &error))
        return true;
    problem_set(matcher->scope.problem, "%s is not an error's name; the nearest is %s", term->text,
                kafka_error_nearest_name(bytes_of(term->text)));
    return mistake(matcher);
}

static bool match_errors(struct matcher *matcher, const struct term *term, json_t *actual)
{
    json_t *errors = match_list_errors(actual);

    if (json_array_size(errors) == 0)
        json_array_append_new(errors, json_string("NONE"));
    bool matches = names_errors(matcher, term) &&
                   (match_each(matcher, term, RELATION_IS, errors) ||
                    differs(matcher, term->source,
                            json_array_size(errors) == 1 ? json_array_get(errors, 0) : errors));
    json_decref(errors);
    return matches;
}

/* A list of the values, or of their elements where they are lists. */
static json_t *flatten(json_t *values)
{
    json_t *flat = json_array();

    for (size_t i = 0; i < json_array_size(values); i++)
        if (json_array_extend(flat, json_array_get(values, i)) != 0)
            json_array_append(flat, json_array_get(values, i));
    return flat;
}

static bool match_gathered(struct matcher *matcher, const struct term *field, json_t *values)
{
    if (field->reach == REACH_EACH)
        return match_each(matcher, field, field->relation, values) ||
               differs(matcher, field->source,
                       json_array_size(values) == 1 ? json_array_get(values, 0) : values);

    json_t *all = flatten(values);
    json_t *actual = field->reach == REACH_ALL ? json_incref(all)
                                               : json_integer((json_int_t)json_array_size(all));
    bool matches = match_value(matcher, field, field->relation, actual) ||
                   differs(matcher, field->source, actual);
    json_decref(actual);
    json_decref(all);
    return matches;
}

static bool match_field(struct matcher *matcher, const struct term *field, json_t *actual)
{
    json_t *values = shape_gather(actual, field->key);
    bool is_absent = json_array_size(values) == 0 && matcher->schema != NULL;
    bool matches;

    if (is_absent && !shape_knows(matcher->schema, field->key, matcher->scope.problem))
        matches = mistake(matcher);
    else if (is_absent && shape_find(matcher->schema, matcher->version, field->key) == NULL)
        matches = true;
    else
        matches = match_gathered(matcher, field, values);
    json_decref(values);
    return matches;
}

static bool match_fields(struct matcher *matcher, const struct term *object, json_t *actual)
{
    for (const struct term *field = object->children; field != NULL; field = field->next)
        if (!(field->key != NULL ? match_field : match_errors)(matcher, field, actual))
            return false;
    return true;
}

static bool match_embedded(struct matcher *matcher, const struct term *object, json_t *actual)
{
    struct matcher inner = *matcher;
    struct arena arena = {0};
    struct bytes bytes;
    void *message = NULL;

    inner.schema = value_embedded_schema(object, matcher->scope.problem);
    if (inner.schema == NULL)
        return mistake(matcher);
    if (bytes_from_json(actual, &arena, &bytes) && bytes.size >= sizeof(int16_t)) {
        struct bytes body = {bytes.data + sizeof(int16_t), bytes.size - sizeof(int16_t)};
        inner.version = load_be16(bytes.data);
        message = message_decode(inner.schema, inner.version, body, &arena);
    }
    json_t *fields = message != NULL ? message_to_json(inner.schema, inner.version, message) : NULL;
    json_object_set_new(fields, "version", json_integer(inner.version));
    bool matches = fields != NULL && match_fields(&inner, object, fields);
    matcher->mistaken = inner.mistaken;
    json_decref(fields);
    arena_free(&arena);
    return matches;
}

static bool match_object(struct matcher *matcher, const struct term *object, json_t *actual)
{
    if (*object->text != '\0')
        return match_embedded(matcher, object, actual);
    if (json_is_array(actual))
        return match_each(matcher, object, RELATION_IS, actual);
    return json_is_object(actual) && match_fields(matcher, object, actual);
}

static bool match_value(struct matcher *matcher, const struct term *term, enum relation relation,
                        json_t *actual)
{
    if (relation == RELATION_IS_NOT)
        return !match_value(matcher, term, RELATION_IS, actual) && !matcher->mistaken;
    switch (term->kind) {
    case TERM_CAPTURE:
        value_set_variable(&matcher->scope, term->text, json_incref(actual));
        return true;
    case TERM_ANY:
        return true;
    case TERM_LIST:
        return match_list(matcher, term, actual);
    case TERM_OBJECT:
        return match_object(matcher, term, actual);
    case TERM_EITHER:
        for (const struct term *choice = term->children; choice != NULL; choice = choice->next)
            if (match_value(matcher, choice, relation, actual) || matcher->mistaken)
                return !matcher->mistaken;
        return false;
    default:
        break;
    }
    json_t *expected = value_of(term, &matcher->scope);
    bool matches = expected != NULL ? relates(actual, relation, expected) : mistake(matcher);
    json_decref(expected);
    return matches;
}

static bool speaks_of_errors(const struct term *term)
{
    for (const struct term *child = term->children; child != NULL; child = child->next) {
        bool is_field = term->kind == TERM_OBJECT;
        if ((is_field && (child->key == NULL || strstr(child->key, "error_code") != NULL)) ||
            speaks_of_errors(child))
            return true;
    }
    return false;
}

enum match_result match_reply(const struct term *pattern, json_t *reply,
                              const struct schema *schema, int version, const struct scope *scope)
{
    const struct term no_error = {.kind = TERM_WORD, .text = "NONE", .source = BYTES("no error")};
    struct matcher matcher = {.scope = *scope, .schema = schema, .version = version};

    matcher.scope.variables = json_copy(scope->variables);
    bool matches =
        (schema == NULL || speaks_of_errors(pattern) || match_errors(&matcher, &no_error, reply)) &&
        match_fields(&matcher, pattern, reply);
    if (matches)
        json_object_update(scope->variables, matcher.scope.variables);
    json_decref(matcher.scope.variables);
    return matches ? MATCH_FOUND : matcher.mistaken ? MATCH_MISTAKE : MATCH_DIFFERS;
}
