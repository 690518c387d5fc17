/* Reads the text of a Java .properties file. */
#pragma once

#include "protocol/codec/schema.h"
#include "protocol/support/problem.h"

struct property {
    const char *name;
    const char *value;
    int line; /* Where it starts. */
};

DECLARE_VALUE_ARRAY(property_array, struct property)

/* Appends each property, in the arena. A failure starts with "line N: ". */
[[nodiscard]] bool properties_parse(struct bytes text, struct arena *arena,
                                    struct property_array *properties, struct problem *problem);
