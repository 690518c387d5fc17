/* Finds the valid name that a misspelt one most resembles. */
#pragma once

#include "protocol/support/bytes.h"

/* Set `wanted`, zero the rest, offer every valid name, then read `name` and `distance`. */
struct nearest {
    struct bytes wanted;
    const char *name;
    size_t distance; /* Edits, ignoring letter case. */
};

void nearest_offer(struct nearest *nearest, const char *name);
