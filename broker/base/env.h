/* All that a state machine gets from outside. It outlives every one of them. */
#pragma once

#include "broker/base/clock.h"
#include "broker/base/logger.h"
#include "broker/base/random.h"
#include "broker/base/settings.h"
#include "broker/base/store.h"

struct env {
    const struct settings *settings;
    struct clock *clock;
    struct logger *logger;
    struct random *random;
    struct store *store;
    struct configs *configs;
    struct findings *findings;
    struct skip_report *skip_report; /* NULL unless time is being skipped. */
    int64_t *next_warnings_ms;       /* One for each setting. */
};

/* Whether `wanted` is within the limit that this setting holds. If not, logs which to raise. */
[[nodiscard]] bool env_admits(const struct env *env, enum setting_id limit, int64_t wanted);
/* True at most once in ten seconds for each limit, so that refusals cannot flood the log. */
bool env_may_warn(const struct env *env, enum setting_id limit);
