#include "broker/base/time_skips.h"
#include "broker/control/parameters.h"
#include "broker/control/route.h"
#include "protocol/codec/json.h"

static json_t *clock_to_json(const struct clock *clock)
{
    return json_pack("{sI sI sI}", "wall_ms", (json_int_t)clock->wall_ms, "skipped_ms",
                     (json_int_t)clock->skipped_ms, "retention_skipped_ms",
                     (json_int_t)clock->retention_skipped_ms);
}

static struct control_reply get_clock(struct control_call *call)
{
    return control_reply(clock_to_json(call->broker->env.clock));
}

static json_t *fired_to_json(const struct skip_report *report)
{
    json_t *fired = json_array();

    FOR_EACH (each, report->fired)
        json_array_append_new(fired,
                              json_pack("{sI ss so so}", "after_ms", (json_int_t)each->after_ms,
                                        "kind", each->kind, "group", bytes_to_json(each->group),
                                        "subject", bytes_to_json(each->subject)));
    return fired;
}

static struct control_reply advance(struct control_call *call)
{
    const struct clock *clock = call->broker->env.clock;
    struct problem problem = {"say how far with \"ms\", as in {\"ms\": 45000}"};
    int64_t ms = -1;
    bool ages_records = false;

    if (!parameter_integer(call->parameters, "ms", 0, MOST_SKIPPED_MS - clock->skipped_ms, &ms,
                           &problem) ||
        !parameter_flag(call->parameters, "retention", &ages_records, &problem) || ms < 0)
        return control_bad_request(&problem);
    struct skip_report report;
    if (!broker_skip(call->broker, ms, ages_records, &report))
        return control_refuse(STATUS_DISK_FULL, "the disk is full, so the skip cannot be recorded");
    json_t *reply = clock_to_json(clock);
    json_object_set_new(reply, "fired", fired_to_json(&report));
    arena_free(&report.arena);
    return control_reply(reply);
}

const struct route clock_routes[] = {
    {"GET", "/v1/clock", "", get_clock},
    {"POST", "/v1/clock/advance", "ms retention", advance},
    {0},
};
