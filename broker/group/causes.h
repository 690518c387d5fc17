/* Why groups rebalance, and how often they have. */
#pragma once

#include <stdint.h>

enum rebalance_cause {
    CAUSE_JOIN,
    CAUSE_LEAVE,
    CAUSE_SESSION_EXPIRY,
    CAUSE_REBALANCE_TIMEOUT,
    CAUSE_SYNC_TIMEOUT,
    CAUSE_STATIC_REPLACEMENT,
    CAUSE_SUBSCRIPTION_CHANGE,
    CAUSE_TOPIC_CHANGE, /* A partition count, or the topics that match a pattern. */
    CAUSE_REJOIN,       /* A member asked again, with the same topics. */
    CAUSE_REVOCATION,   /* The second round of a cooperative rebalance. */
    CAUSE_MIGRATION,    /* The group changed protocol. */
    CAUSE_FORCED,
    CAUSE_COORDINATOR_MOVE,
    CAUSE_GROUP_TOO_LARGE,
    CAUSE_STORAGE_FAILURE,
    CAUSE_COUNT,
};

/* Such as "session_expiry". */
const char *rebalance_cause_name(enum rebalance_cause cause);

/* Since the start, for one group or for all. */
struct rebalance_totals {
    int64_t by_cause[CAUSE_COUNT];
    int64_t finished;
    int64_t interrupted; /* Another began before it could finish. */
    int64_t duration_ms; /* Of the finished ones. */
    int64_t partitions_moved;
    double member_seconds_lost;
    int64_t latest_ms; /* When one last began or ended, in state time; 0 if none has. */
};

int64_t rebalances_begun(const struct rebalance_totals *totals);
