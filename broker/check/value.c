#include "broker/check/value.h"

#include <ctype.h>
#include <errno.h>
#include <stdckdint.h>
#include <stdlib.h>

#include "broker/check/shape.h"
#include "protocol/codec/encode.h"
#include "protocol/messages/consumer_protocol.msg.h"
#include "protocol/support/byte_order.h"

constexpr int LONGEST_SHOWN_TEXT = 400;

static char *full_name(const struct scope *scope, struct bytes name)
{
    bool is_relative = name.size > 0 && name.data[0] == '.' && scope->actor != NULL;

    return xasprintf("%s%.*s", is_relative ? scope->actor : "", BYTES_ARGS(name));
}

void value_set_variable(const struct scope *scope, const char *name, json_t *value)
{
    char *key = full_name(scope, bytes_of(name));

    json_object_set_new(scope->variables, key, value);
    free(key);
}

/* Steps *text past the $name or ${name} at its start, and lends that variable's value. */
static json_t *take_variable(const char **text, const struct scope *scope)
{
    bool braced = (*text)[1] == '{';
    struct bytes name = {*text + 1 + braced, term_name_length(*text + 1 + braced)};
    char *key = full_name(scope, name);
    json_t *value = json_object_get(scope->variables, key);

    if (value == NULL)
        problem_set(scope->problem, "$%s has no value", key);
    free(key);
    *text = name.data + name.size + (braced && name.data[name.size] == '}');
    return value;
}

bool value_append_text(const json_t *value, struct buffer *out)
{
    struct arena arena = {0};
    struct bytes bytes;
    bool is_text = true;

    if (json_is_integer(value))
        buffer_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_boolean(value))
        buffer_printf(out, "%s", json_is_true(value) ? "true" : "false");
    else if (bytes_from_json(value, &arena, &bytes) && !bytes_is_null(bytes))
        buffer_append(out, bytes.data, bytes.size);
    else
        is_text = false;
    arena_free(&arena);
    return is_text;
}

/* Steps *text past the escape at its start. */
static char take_escape(const char **text)
{
    const char *escape = *text + 1;

    if (escape[0] == 'x' && isxdigit((uint8_t)escape[1]) && isxdigit((uint8_t)escape[2])) {
        *text += 4;
        return (char)strtol((char[]){escape[1], escape[2], '\0'}, NULL, 16);
    }
    *text += 2;
    return (char)(*escape == 'n' ? '\n' : *escape == 't' ? '\t' : *escape);
}

static bool interpolate(const char *text, const struct scope *scope, struct buffer *out)
{
    while (*text != '\0') {
        if (text[0] == '\\' && text[1] != '\0') {
            *buffer_extend(out, 1) = take_escape(&text);
        } else if (text[0] == '$' && (text[1] == '{' || term_name_length(text + 1) > 0)) {
            const json_t *value = take_variable(&text, scope);
            if (value == NULL)
                return false;
            if (!value_append_text(value, out))
                return problem_set(scope->problem, "only text and numbers can be part of a text");
        } else {
            *buffer_extend(out, 1) = *text++;
        }
    }
    return true;
}

static json_t *text_value(const char *text, long repeat, const struct scope *scope)
{
    struct buffer once = {0};
    struct buffer all = {0};
    json_t *value = NULL;

    if (interpolate(text, scope, &once)) {
        for (long i = 0; i < repeat; i++)
            buffer_append(&all, once.data, once.size);
        value = bytes_to_json(buffer_bytes(&all));
    }
    buffer_free(&once);
    buffer_free(&all);
    return value;
}

/* Whether the word is whole numbers and variables that hold them, joined by + and -. */
static bool add_up(const char *word, const struct scope *scope, json_int_t *sum)
{
    *sum = 0;
    for (const char *next = word; *next != '\0';) {
        bool has_sign = *next == '-' || *next == '+';
        json_int_t part;
        if (!has_sign && next != word)
            return false;
        if (next[has_sign] == '$') {
            bool negative = *next == '-';
            next += has_sign;
            const json_t *value = take_variable(&next, scope);
            if (!json_is_integer(value) ||
                ckd_mul(&part, json_integer_value(value), negative ? -1 : 1))
                return false;
        } else {
            char *end;
            errno = 0;
            part = strtoll(next, &end, 10);
            if (end == next || errno != 0)
                return false;
            next = end;
        }
        if (ckd_add(sum, *sum, part))
            return false;
    }
    return true;
}

static json_t *hex_value(const char *digits, const struct scope *scope)
{
    json_t *hex = json_pack("{s:s}", "hex", digits);
    struct arena arena = {0};
    struct bytes bytes;
    json_t *value = bytes_from_json(hex, &arena, &bytes) ? bytes_to_json(bytes) : NULL;

    if (value == NULL)
        problem_set(scope->problem, "hex: must be followed by pairs of hexadecimal digits");
    json_decref(hex);
    arena_free(&arena);
    return value;
}

static json_t *word_value(const char *word, const struct scope *scope)
{
    const char *rest = word;
    json_int_t sum;

    if (strcmp(word, "null") == 0)
        return json_null();
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
        return json_boolean(*word == 't');
    if (strncmp(word, "hex:", strlen("hex:")) == 0)
        return hex_value(word + strlen("hex:"), scope);
    if (add_up(word, scope, &sum))
        return json_integer(sum);
    if (*word == '$') {
        json_t *value = take_variable(&rest, scope);
        if (value == NULL || *rest == '\0')
            return json_incref(value);
    }
    return text_value(word, 1, scope);
}

static bool add_child(json_t *parent, const struct term *child, const struct scope *scope)
{
    if (json_is_object(parent) &&
        (child->key == NULL || child->relation != RELATION_IS || child->reach == REACH_COUNT))
        return problem_set(scope->problem, "expected name=value at: %.*s",
                           BYTES_ARGS(child->source));
    json_t *value = value_of(child, scope);
    if (value == NULL)
        return false;
    if (json_is_array(parent))
        return json_array_append_new(parent, value) == 0;
    char *key = xasprintf("%s%s", child->key, child->reach == REACH_ALL ? "[]" : "");
    json_object_set_new(parent, key, value);
    free(key);
    return true;
}

static json_t *with_children(json_t *parent, const struct term *term, const struct scope *scope)
{
    for (const struct term *child = term->children; child != NULL; child = child->next) {
        if (!add_child(parent, child, scope)) {
            json_decref(parent);
            return NULL;
        }
    }
    return parent;
}

const struct schema *value_embedded_schema(const struct term *term, struct problem *problem)
{
    if (strcmp(term->text, "subscription") == 0)
        return &consumer_protocol_subscription_schema;
    if (strcmp(term->text, "assignment") == 0)
        return &consumer_protocol_assignment_schema;
    problem_set(problem, "only subscription and assignment can come before {, not %s", term->text);
    return NULL;
}

static json_t *encode_embedded(const struct schema *schema, json_t *fields, struct problem *problem)
{
    int16_t version = (int16_t)json_integer_value(json_object_get(fields, "version"));
    struct shaper shaper = {.version = version, .problem = problem};
    struct arena arena = {0};
    struct buffer encoded = {0};
    json_t *value = NULL;

    json_object_del(fields, "version");
    json_t *shaped = shape_message(&shaper, schema, fields, NULL);
    void *message = shaped != NULL ? message_from_json(schema, shaped, &arena, problem) : NULL;
    if (message != NULL) {
        store_be16(buffer_extend(&encoded, sizeof version), version);
        message_encode(schema, version, message, &encoded, NULL);
        value = bytes_to_json(buffer_bytes(&encoded));
    }
    json_decref(shaped);
    buffer_free(&encoded);
    arena_free(&arena);
    return value;
}

static json_t *object_value(const struct term *term, const struct scope *scope)
{
    json_t *fields = with_children(json_object(), term, scope);

    if (fields == NULL || *term->text == '\0')
        return fields;
    const struct schema *schema = value_embedded_schema(term, scope->problem);
    json_t *value = schema != NULL ? encode_embedded(schema, fields, scope->problem) : NULL;
    json_decref(fields);
    return value;
}

json_t *value_of(const struct term *term, const struct scope *scope)
{
    switch (term->kind) {
    case TERM_WORD:
        return word_value(term->text, scope);
    case TERM_QUOTED:
        return text_value(term->text, term->repeat, scope);
    case TERM_LIST:
        return with_children(json_array(), term, scope);
    case TERM_OBJECT:
        return object_value(term, scope);
    default:
        problem_set(scope->problem, "?name, * and | belong in what is expected, after ->");
        return NULL;
    }
}

static void print_text(const char *prefix, const json_t *string, struct buffer *out)
{
    struct bytes text = {json_string_value(string), json_string_length(string)};
    bool is_plain = text.size > 0;

    for (size_t i = 0; i < text.size; i++)
        is_plain &= isalnum((uint8_t)text.data[i]) ||
                    (text.data[i] != '\0' && strchr("-_./", text.data[i]) != NULL);
    buffer_printf(out, "%s", is_plain ? prefix : "\"");
    buffer_append_printable(out, (struct bytes){text.data, MIN(text.size, LONGEST_SHOWN_TEXT)});
    if (text.size > LONGEST_SHOWN_TEXT)
        buffer_printf(out, "...(%zu in all)", text.size);
    buffer_printf(out, "%s", is_plain ? "" : "\"");
}

void value_print_fields(const json_t *object, struct buffer *out)
{
    const char *separator = "";
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)object, key, value) {
        buffer_printf(out, "%s%s=", separator, key);
        value_print(value, out);
        separator = " ";
    }
}

void value_print(const json_t *value, struct buffer *out)
{
    if (json_is_null(value)) {
        buffer_printf(out, "null");
    } else if (json_is_string(value)) {
        print_text("", value, out);
    } else if (json_holds_bytes(value)) {
        print_text("hex:", json_object_get(value, "hex"), out);
    } else if (json_is_object(value)) {
        buffer_printf(out, "{");
        value_print_fields(value, out);
        buffer_printf(out, "}");
    } else if (json_is_array(value)) {
        buffer_printf(out, "[");
        for (size_t i = 0; i < json_array_size(value); i++) {
            buffer_printf(out, "%s", i > 0 ? " " : "");
            value_print(json_array_get(value, i), out);
        }
        buffer_printf(out, "]");
    } else if (json_is_real(value)) {
        buffer_printf(out, "%g", json_real_value(value));
    } else {
        value_append_text(value, out);
    }
}
