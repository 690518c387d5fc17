#include "broker/group/events.h"

const char *rebalance_cause_name(enum rebalance_cause cause)
{
    static const char *const names[CAUSE_COUNT] = {
        [CAUSE_JOIN] = "join",
        [CAUSE_LEAVE] = "leave",
        [CAUSE_SESSION_EXPIRY] = "session_expiry",
        [CAUSE_REBALANCE_TIMEOUT] = "rebalance_timeout",
        [CAUSE_SYNC_TIMEOUT] = "sync_timeout",
        [CAUSE_STATIC_REPLACEMENT] = "static_replacement",
        [CAUSE_SUBSCRIPTION_CHANGE] = "subscription_change",
        [CAUSE_TOPIC_CHANGE] = "topic_change",
        [CAUSE_REJOIN] = "rejoin",
        [CAUSE_REVOCATION] = "revocation",
        [CAUSE_MIGRATION] = "migration",
        [CAUSE_FORCED] = "forced",
        [CAUSE_COORDINATOR_MOVE] = "coordinator_move",
        [CAUSE_GROUP_TOO_LARGE] = "group_too_large",
        [CAUSE_STORAGE_FAILURE] = "storage_failure",
    };
    return names[cause];
}
