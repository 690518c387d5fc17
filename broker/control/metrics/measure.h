/* Notes the broker's numbers. docs/http.md lists them. */
#pragma once

#include "broker/control/metrics/samples.h"
#include "broker/group/groups.h"
#include "broker/net/server.h"

/* What measure_topic() adds up for measure_server(). */
struct partition_health {
    int32_t under_replicated;
    int32_t offline;
};

void measure_group(struct samples *samples, const struct group *group);
void measure_topic(struct samples *samples, const struct topic *topic,
                   struct partition_health *health);
/* Everything else. */
void measure_server(struct samples *samples, const struct server *server,
                    struct partition_health health);
