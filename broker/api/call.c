#include "broker/api/call.h"

struct node_address call_node_address(const struct call *call, int32_t node_id)
{
    const struct broker_host *host = &call->broker->host;
    return host->network->address_of(host->network, call->endpoint, node_id);
}

bool call_has_room(struct call *call)
{
    const struct env *env = &call->broker->env;

    if (arena_heap_size(call->exchange.arena) <= (size_t)env->settings->response_max_bytes)
        return true;
    if (!call->is_out_of_room)
        log_warning(
            env->logger,
            "refusing the rest of a request from %.*s: its reply is over response.max.bytes",
            BYTES_ARGS(call->exchange.client_id));
    call->is_out_of_room = true;
    return false;
}
