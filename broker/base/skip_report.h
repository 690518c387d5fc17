/* The deadlines that fired during one skip of time. */
#pragma once

#include "broker/base/clock.h"
#include "protocol/codec/schema.h"

struct fired {
    int64_t after_ms;     /* How far into the skip. */
    const char *kind;     /* Such as "session_expiry". */
    struct bytes group;   /* Or null. */
    struct bytes subject; /* A member id, a topic, a partition or a transactional id; or null. */
};

DECLARE_ARRAY(fired_array, struct fired);

/* Set the first three members and zero the rest. End it with arena_free(). */
struct skip_report {
    const struct clock *clock;
    int64_t from_ms; /* State time. */
    int64_t ms;
    struct fired_array fired; /* In order. */
    struct arena arena;
};

/* Copies the texts. Does nothing if the report is NULL. */
void skip_report_add(struct skip_report *report, const char *kind, struct bytes group,
                     struct bytes subject);
