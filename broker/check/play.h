/* Plays one run of a scenario against the target. Runs may be played side by side. */
#pragma once

#include "broker/check/plan.h"

struct performance {
    const struct step *steps;
    const struct plan *plan;
    int run;
    const char *prefix;        /* Of every name that it may create. Unique to this run. */
    struct buffer *transcript; /* Gains every request and reply. May be NULL. */
};

/* Cleans up after itself. On failure, appends lines to `failure` that say where and how. */
bool play(const struct target *target, const struct performance *performance,
          struct buffer *failure);
