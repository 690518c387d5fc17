#include "broker/base/skip_report.h"
#include "broker/base/time_skips.h"
#include "broker/cluster/upkeep.h"
#include "broker/control/parameters.h"
#include "broker/control/route.h"
#include "broker/group/groups.h"
#include "broker/txn/txns.h"
#include "protocol/codec/json.h"

static json_t *clock_to_json(const struct clock *clock)
{
    return json_pack("{sI sI sI}", "wall_ms", (json_int_t)clock->wall_ms, "skipped_ms",
                     (json_int_t)clock->skipped_ms, "retention_skipped_ms",
                     (json_int_t)clock->retention_skipped_ms);
}

static void get_clock(struct control_call *call)
{
    control_reply(call, clock_to_json(call->broker->env.clock));
}

static json_t *skip(struct broker *broker, int64_t ms, bool ages_records)
{
    struct skip_report report = {broker->env.clock, broker->env.clock->now_ms, ms};
    json_t *fired = json_array();

    groups_begin_skip(broker->groups, &report);
    txns_begin_skip(broker->txns, &report);
    cluster_begin_skip(broker->cluster, &report);
    time_skips_catch_up(broker->time_skips);
    cluster_end_skip(broker->cluster, ages_records);
    txns_end_skip(broker->txns);
    groups_end_skip(broker->groups);
    FOR_EACH (each, report.fired)
        json_array_append_new(fired,
                              json_pack("{sI ss so so}", "after_ms", (json_int_t)each->after_ms,
                                        "kind", each->kind, "group", bytes_to_json(each->group),
                                        "subject", bytes_to_json(each->subject)));
    arena_free(&report.arena);
    return fired;
}

static void advance(struct control_call *call)
{
    const struct clock *clock = call->broker->env.clock;
    struct problem problem = {"say how far with \"ms\", as in {\"ms\": 45000}"};
    int64_t ms = -1;
    bool ages_records = false;

    if (!parameter_integer(call->parameters, "ms", 0, MOST_SKIPPED_MS - clock->skipped_ms, &ms,
                           &problem) ||
        !parameter_flag(call->parameters, "retention", &ages_records, &problem) || ms < 0) {
        control_refuse(call, STATUS_BAD_REQUEST, "%s", problem.text);
        return;
    }
    if (!time_skips_record(call->broker->time_skips, ms, ages_records)) {
        control_refuse(call, STATUS_DISK_FULL, "the disk is full, so the skip cannot be recorded");
        return;
    }
    json_t *fired = skip(call->broker, ms, ages_records);
    json_t *reply = clock_to_json(clock);
    json_object_set_new(reply, "fired", fired);
    control_reply(call, reply);
}

const struct route clock_routes[] = {
    {"GET", "/v1/clock", "", get_clock},
    {"POST", "/v1/clock/advance", "ms retention", advance},
    {0},
};
