/* Keeps each group's history, and raises findings, from the groups' events alone. */
#pragma once

#include "broker/group/history/history.h"

struct historian {
    struct group_listener listener;
    struct rebalance_totals totals;
};

/* The caller frees it, after the groups. */
struct historian *historian_new(struct groups *groups);
