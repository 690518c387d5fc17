/* Decides whether a scenario applies to the target, and at which versions it runs. */
#pragma once

#include "broker/check/step.h"
#include "broker/check/target.h"

/* Run 0 uses the newest version of each API, run 1 the one before, and so on. An API that runs out
 * of versions stays at its oldest. */
struct plan {
    uint32_t versions[API_KEY_LIMIT]; /* A bit for each version to use. */
    int run_count;
};

/* Returns false, with the reason, if the scenario must be skipped. */
[[nodiscard]] bool plan_make(struct plan *plan, const struct step *steps,
                             const struct target *target, struct problem *reason);

int plan_version(const struct plan *plan, int run, const struct api_spec *api);
bool plan_includes(const struct plan *plan, int run, const struct step *step);
/* Appends, for instance, "JoinGroup v9, SyncGroup v5". */
void plan_describe(const struct plan *plan, int run, struct buffer *out);
