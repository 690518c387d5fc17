/* Chooses the node for a request, as a client would. */
#pragma once

#include "broker/check/visit.h"

struct route_query {
    const struct api_spec *api;
    json_t *message;
    json_t *groups; /* The list of those that it names. */
    json_t *node;   /* A node's id, "other" for one that is not the right one, or NULL. */
};

/* Waits until the coordinator is ready, if there is one. Leaves *node alone if any will do. */
[[nodiscard]] bool route_request(struct visit *visit, const struct route_query *query, int *node);
