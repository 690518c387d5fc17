/* What members of every type of group share: identity, presence and the session. */
#pragma once

#include "broker/base/deadline.h"
#include "broker/group/groups.h"

struct member_identity {
    struct bytes id;
    struct bytes instance_id; /* Null unless the member is static. */
    struct bytes client_id;
    struct bytes client_host;
};

/* All four texts in one block. */
struct member_identity member_identity_dup(const struct member_identity *from);
void member_identity_free(struct member_identity *identity);

/* When a member was last heard from, and how often. These are real times. */
struct member_pulse {
    int64_t heard_ms;
    int64_t heartbeat_ms; /* 0 if it has sent none since it last waited in a rebalance. */
    int32_t interval_ms;  /* Between its last two heartbeats; 0 until that is known. */
    bool is_held;         /* The last one's reply was held back, so the next may be late. */
};

/* Embed it, zeroed, in the type's own member. Set the two timeouts; only read the rest. */
struct member {
    struct member_identity identity; /* Owned. */
    struct group *group;
    int32_t session_timeout_ms;
    int32_t rebalance_timeout_ms;
    struct deadline session; /* Calls expire_member(). */
    struct peer *peer;       /* NULL after a restart, until it is heard from. */
    struct member_pulse pulse;
    struct member_lane *lane;  /* Belongs to the history. */
    struct instance *instance; /* NULL unless it is static. */
    UT_hash_handle by_id;
};

/* Oldest first. The body may remove `each`, and no other member. */
#define FOR_EACH_MEMBER(each, group)                                                               \
    for (struct member *each = (group)->members, *each##_next;                                     \
         each != NULL && (each##_next = each->by_id.next, true); each = each##_next)

static inline int32_t group_member_count(const struct group *group)
{
    return (int32_t)HASH_CNT(by_id, group->members);
}

static inline bool member_is_static(const struct member *member)
{
    return !bytes_is_null(member->identity.instance_id);
}

/* Both give NULL if there is none. */
struct member *group_find_member(const struct group *group, struct bytes id);
struct member *group_find_static_member(const struct group *group, struct bytes instance_id);
/* Stable, with every assignment collected and no second round of a rebalance to come. */
bool group_is_settled(const struct group *group);

/* These three suit apply functions: they copy the identity, and start no timer. */
void member_add(struct group *group, struct member *member, const struct member_identity *identity);
void member_set_identity(struct member *member, const struct member_identity *identity);
/* The caller then frees the struct that holds it. */
void member_remove(struct member *member);
/* Call it before member_remove(), unless the whole group is ending or changing type. */
void member_leave(struct member *member, enum rebalance_cause cause);

/* Both note a request from the member. Neither renews the session. */
void member_heard(struct member *member, struct peer *peer);
void member_heartbeat(struct member *member, struct peer *peer);
void member_renew_session(struct member *member);
/* With EVENT_MEMBER_WAITING, EVENT_MEMBER_RESUMED or EVENT_MEMBER_PAUSED. */
void member_change_activity(struct member *member, enum group_event_kind kind);

/* Commits a change of type, which replaces every member. Those that have the same id afterwards
 * keep their connection and their place with the listeners. */
[[nodiscard]] bool group_commit_conversion(struct group *group);
