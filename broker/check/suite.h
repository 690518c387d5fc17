/* A set of scenarios, and what came of each. */
#pragma once

#include "broker/check/plan.h"
#include "broker/check/source.h"

enum outcome {
    OUTCOME_PASSED, /* Or not failed so far. */
    OUTCOME_FAILED,
    OUTCOME_SKIPPED,
};

struct scenario {
    const char *name;
    struct position position;
    struct step *steps;
    struct plan plan;

    enum outcome outcome;
    struct buffer details; /* Lines that say why it failed or was skipped. */
    int runs_started;
    int runs_ended;
    int64_t busy_ms;
    struct scenario *prev;
    struct scenario *next;
};

/* Set the filters, zero the rest, and end with suite_free(). */
struct suite {
    char **filters; /* Up to a NULL. If there are any, a name must hold one of them. */
    struct sources sources;
    struct scenario *scenarios;
    int count;
};

/* A scenario with a mistake in it is added, as failed. */
[[nodiscard]] bool suite_add_built_in(struct suite *suite, struct problem *problem);
/* A file, or each .scenario file in or below a folder. */
[[nodiscard]] bool suite_add_path(struct suite *suite, const char *path, struct problem *problem);

/* Gives the scenario that outcome without playing it, and a line that says why. */
void suite_rule_out(struct scenario *scenario, enum outcome outcome, const char *reason);
int suite_count(const struct suite *suite, enum outcome outcome);
[[nodiscard]] bool suite_write_junit(const struct suite *suite, const char *path,
                                     struct problem *problem);
void suite_free(struct suite *suite);
