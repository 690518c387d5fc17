#include "broker/base/time_skips.h"

#include <stdlib.h>

#include "broker/base/deadline.h"
#include "broker/base/records.msg.h"

struct time_skips {
    const struct env *env;
    struct time_skip_record recorded;
};

/* The clock moves later, because the timers that it fires make commits of their own. */
static void apply_skip(void *owner, const void *key, const void *value)
{
    struct time_skips *skips = owner;

    if (value != NULL)
        skips->recorded = *(const struct time_skip_record *)value;
}

static const struct record_type skip_type = {
    .id = FIRST_BROKER_RECORD,
    .name = "time_skip",
    .key = &time_skip_key_schema,
    .value = &time_skip_record_schema,
    .apply = apply_skip,
};

struct time_skips *time_skips_new(const struct env *env)
{
    struct time_skips *skips = xcalloc(1, sizeof *skips);

    skips->env = env;
    store_register(env->store, &skip_type, skips);
    return skips;
}

void time_skips_start(struct time_skips *skips)
{
    struct clock *clock = skips->env->clock;

    clock->skipped_ms = skips->recorded.skipped_ms;
    clock->retention_skipped_ms = skips->recorded.retention_skipped_ms;
    clock_set(clock, clock->real_ms, clock->wall_ms);
}

void time_skips_free(struct time_skips *skips)
{
    free(skips);
}

bool time_skips_record(struct time_skips *skips, int64_t ms, bool ages_records)
{
    struct time_skip_record record = {
        .skipped_ms = skips->recorded.skipped_ms + ms,
        .retention_skipped_ms = skips->recorded.retention_skipped_ms + (ages_records ? ms : 0),
    };

    store_stage(skips->env->store, &skip_type, &time_skip_key_defaults, &record);
    /* A skip is how retention and expiry are made to run. */
    return store_commit_freeing(skips->env->store);
}

void time_skips_catch_up(struct time_skips *skips)
{
    struct clock *clock = skips->env->clock;

    clock->retention_skipped_ms = skips->recorded.retention_skipped_ms;
    deadlines_skip(clock, skips->recorded.skipped_ms - clock->skipped_ms);
}

void skip_report_add(const struct env *env, const char *kind, struct bytes group,
                     struct bytes subject)
{
    struct skip_report *report = env->skip_report;

    if (report != NULL)
        fired_array_add(&report->arena, &report->fired,
                        (struct fired){env->clock->now_ms - report->from_ms, kind,
                                       arena_copy(&report->arena, group),
                                       arena_copy(&report->arena, subject)});
}
