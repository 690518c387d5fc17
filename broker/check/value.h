/* Turns terms into JSON values, and JSON values back into the scenario language. */
#pragma once

#include "broker/check/term.h"
#include "protocol/codec/json.h"
#include "protocol/support/buffer.h"

struct scope {
    json_t *variables;
    const char *actor; /* Whose variables $.name means. May be NULL. */
    struct problem *problem;
};

/* The caller owns the result, which is NULL on failure. A field `key[]` keeps that spelling. */
[[nodiscard]] json_t *value_of(const struct term *term, const struct scope *scope);

/* Takes over `value`. */
void value_set_variable(const struct scope *scope, const char *name, json_t *value);

/* The schema of subscription{...} or assignment{...}, or NULL with the problem set. */
[[nodiscard]] const struct schema *value_embedded_schema(const struct term *term,
                                                         struct problem *problem);

/* Text as it is, and a number or boolean as it is written. False for anything else. */
bool value_append_text(const json_t *value, struct buffer *out);

/* On one line, safe for a terminal, with long texts shortened. Leaves a NUL after the end. */
void value_print(const json_t *value, struct buffer *out);
/* The same for an object, without its braces. */
void value_print_fields(const json_t *object, struct buffer *out);
