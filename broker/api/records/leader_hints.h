/* Where the new leaders are, for Produce and Fetch replies that turn a client away. */
#pragma once

#include "broker/api/call.h"
#include "broker/cluster/partition.h"

struct leader_hints {
    /* Copied, as a reply may come after its handler has returned. NULL with one node. */
    struct node_address *addresses;
    uint64_t nodes;
};

struct leader_hint {
    int32_t node_id;
    struct node_address address;
    struct bytes rack;
};

struct leader_hints leader_hints_new(struct call *call);
void leader_hints_add(struct leader_hints *hints, const struct partition *partition);
/* Gives each node that was added, once. */
bool leader_hints_next(struct leader_hints *hints, const struct call *call,
                       struct leader_hint *hint);
