/* Plays a suite's scenarios side by side, and prints what goes wrong as it happens. */
#pragma once

#include "broker/check/suite.h"

struct runner_options {
    int jobs;     /* Runs at a time. */
    int attempts; /* Tries that a run gets. Each failed one is reported. */
    bool newest_only;
    bool verbose; /* Prints every request and reply. */
};

/* Gives each scenario its outcome. After SIGINT or SIGTERM, lets the runs in hand end and clean
 * up, marks the rest as skipped and returns false. */
[[nodiscard]] bool runner_run(struct suite *suite, const struct target *target,
                              const struct runner_options *options);
