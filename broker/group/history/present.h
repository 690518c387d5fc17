/* What a group is doing now, and whom it waits for. */
#pragma once

#include "broker/group/member.h"
#include "protocol/support/buffer.h"

struct expectation {
    const struct member *member;
    const char *action;
    const char *deadline; /* "session" or "rebalance timeout", whichever ends first. */
    int64_t deadline_in_ms;
};

DECLARE_VALUE_ARRAY(expectation_array, struct expectation)

/* Nearest deadline first. */
struct expectation_array group_expectations(const struct group *group, struct arena *arena);

/* In whole sentences. Clients' text goes in as it is. */
void history_describe_present(struct buffer *text, const struct group *group);
