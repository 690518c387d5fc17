#include "broker/base/skip_report.h"

void skip_report_add(struct skip_report *report, const char *kind, struct bytes group,
                     struct bytes subject)
{
    if (report == NULL)
        return;
    const struct fired fired = {
        .after_ms = report->clock->now_ms - report->from_ms,
        .kind = kind,
        .group = arena_copy(&report->arena, group),
        .subject = arena_copy(&report->arena, subject),
    };
    array_add(&report->arena, (struct any_array *)&report->fired, sizeof fired, &fired);
}
