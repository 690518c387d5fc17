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
};
