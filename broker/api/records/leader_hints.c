#include "broker/api/records/leader_hints.h"

#include "broker/cluster/replicas.h"

struct leader_hints leader_hints_new(struct call *call)
{
    int32_t count = call->broker->cluster->node_count;
    if (count == 1)
        return (struct leader_hints){0};
    struct node_address *addresses = arena_alloc(call->exchange.arena, count * sizeof *addresses);
    for (int32_t i = 0; i < count; i++) {
        addresses[i] = call_node_address(call, i + 1);
        addresses[i].host = arena_copy(call->exchange.arena, addresses[i].host);
    }
    return (struct leader_hints){.addresses = addresses};
}

void leader_hints_add(struct leader_hints *hints, const struct partition *partition)
{
    if (hints->addresses != NULL && partition->leader != NO_NODE)
        hints->nodes |= node_bit(partition->leader);
}

bool leader_hints_next(struct leader_hints *hints, const struct call *call,
                       struct leader_hint *hint)
{
    if (hints->nodes == 0)
        return false;
    int32_t id = __builtin_ctzll(hints->nodes) + 1;
    hints->nodes &= ~node_bit(id);
    *hint = (struct leader_hint){id, hints->addresses[id - 1],
                                 bytes_of(call->broker->env.settings->broker_rack)};
    return true;
}
