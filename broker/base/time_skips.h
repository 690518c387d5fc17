/* Skipping time durably: the journal holds how much has been skipped in all. */
#pragma once

#include "broker/base/env.h"

/* A deadline that fired during a skip. */
struct fired {
    int64_t after_ms;     /* How far into the skip. */
    const char *kind;     /* Such as "session_expiry". */
    struct bytes group;   /* Or null. */
    struct bytes subject; /* A member id, a topic, a partition or a transactional id; or null. */
};

DECLARE_VALUE_ARRAY(fired_array, struct fired)

/* End it with arena_free(). */
struct skip_report {
    int64_t from_ms;          /* State time. */
    struct fired_array fired; /* In order. */
    struct arena arena;
};

/* Copies the texts. Does nothing unless time is being skipped. */
void skip_report_add(const struct env *env, const char *kind, struct bytes group,
                     struct bytes subject);

/* A hundred years, far enough that no sum of times overflows. */
constexpr int64_t MOST_SKIPPED_MS = INT64_C(100) * 365 * 24 * 3600 * 1000;

struct time_skips *time_skips_new(const struct env *env);
/* Sets the clock to what store_recover() found. Call it before any timer starts. */
void time_skips_start(struct time_skips *skips);
void time_skips_free(struct time_skips *skips);

/* Records a skip without making it, so that a full disk changes nothing. */
bool time_skips_record(struct time_skips *skips, int64_t ms, bool ages_records);
/* Makes the recorded skip, firing what falls due. */
void time_skips_catch_up(struct time_skips *skips);
