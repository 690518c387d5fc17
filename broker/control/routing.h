/* From a request's method, path, query and body to a route and its call. */
#pragma once

#include "broker/control/route.h"

/* Each gives STATUS_OK, or the status to refuse with. */

/* Fills in call->parts. */
[[nodiscard]] int routing_find(const char *method, const char *path, struct control_call *call,
                               const struct route **route, struct problem *problem);
/* Fills in call->parameters. `query` may be NULL. */
[[nodiscard]] int routing_read_parameters(const struct route *route, const char *query,
                                          struct bytes body, struct control_call *call,
                                          struct problem *problem);
