/* What groups tell their listeners: the history, the lag and waits. A listener only reads, so no
 * reply depends on one. A change is told once it has been recorded and applied. */
#pragma once

#include "broker/cluster/topics.h"

struct group;
struct member;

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

struct trigger {
    enum rebalance_cause cause;
    const struct member_identity *who; /* Or NULL. */
    struct bytes client_reason;        /* Null unless the client gave one. */
    const char *detail;                /* Optional, such as "topic orders grew to 6 partitions". */
};

struct offset_to_commit {
    const struct partition *partition;
    int64_t offset;
    int32_t leader_epoch;
    struct bytes metadata;
    int16_t *error_code; /* In the response. */
    int64_t previous;    /* Set by the commit: the offset that it replaces, or -1. */
};

DECLARE_VALUE_ARRAY(offset_array, struct offset_to_commit)
DECLARE_VALUE_ARRAY(partition_array, const struct partition *)
DECLARE_VALUE_ARRAY(topic_array, const struct topic *)

/* For sorting and searching those two. */
static inline int compare_addresses(const void *left, const void *right)
{
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

/* What a classic leader's assignment can be judged by. */
struct assignment_terms {
    struct topic_array topics; /* Those of which it should leave no partition out. */
    bool are_topics_older;     /* None has changed since the group formed. */
    bool is_eager;
};

/* Each names the fields that it sets. */
enum group_event_kind {
    EVENT_GROUP_CHANGED, /* Its members or offsets are changing: look at them later. */
    EVENT_GROUP_FREED,
    EVENT_TIME_SKIPPED, /* ms */

    EVENT_REBALANCE_BEGAN,   /* trigger, and the generation it leaves. It interrupts an open one. */
    EVENT_REBALANCE_WIDENED, /* trigger: the open rebalance takes that in too. */
    EVENT_REBALANCE_AVOIDED, /* trigger: it needs none of its own. */
    EVENT_GENERATION_CHOSEN, /* generation: the joins are over, or the target is known. */
    EVENT_LEADER_ASSIGNING,  /* Each member's EVENT_MEMBER_ASSIGNED follows, and then: */
    EVENT_LEADER_ASSIGNED,   /* terms */
    EVENT_GROUP_SETTLED,     /* It is stable or empty, so a rebalance that was open has ended. */
    EVENT_INSTANCE_FENCED,   /* refused: another process has its instance id. */

    /* These all set member. */
    EVENT_MEMBER_CONNECTED,
    EVENT_MEMBER_HEARTBEAT, /* The member does not show it yet. */
    EVENT_MEMBER_WAITING,   /* It sits in a request until a rebalance moves on. */
    EVENT_MEMBER_RESUMED,
    EVENT_MEMBER_READY,     /* The open rebalance has all that it needed from it. */
    EVENT_MEMBER_ASSIGNED,  /* partitions, null if they cannot be read. Also after a restart. */
    EVENT_MEMBER_KEPT,      /* partitions: it has stopped consuming all others. */
    EVENT_MEMBER_PAUSED,    /* A static member's process has gone. */
    EVENT_MEMBER_COMMITTED, /* offsets, of which those with an error code do not count. */
    EVENT_MEMBER_MOVED,     /* It has a new address, since its group changed type. */
    EVENT_MEMBER_LEFT,      /* cause. It is freed next, and a rebalance may begin. */
};

#define EVENT_BIT(kind) (UINT64_C(1) << (kind))

/* All of it is lent for the call. */
struct group_event {
    enum group_event_kind kind;
    int32_t generation;
    struct group *group;
    struct member *member;
    union {
        const struct trigger *trigger;
        const struct assignment_terms *terms;
        const struct member_identity *refused;
        struct partition_array partitions;
        struct offset_array offsets;
        enum rebalance_cause cause;
        int64_t ms;
    };
};

/* Embed it, and keep it in the list groups->listeners. */
struct group_listener {
    uint64_t kinds; /* Of EVENT_BIT(). */
    void (*hear)(struct group_listener *listener, const struct group_event *event);
    struct group_listener *prev, *next;
};
