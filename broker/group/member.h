/* What members of every type of group share: identity, presence and the session. */
#pragma once

#include "broker/group/groups.h"

struct member_identity {
    struct bytes id;
    struct bytes instance_id; /* Null unless the member is static. */
    struct bytes client_id;
    struct bytes client_host;
};

/* All four texts in one block. */
struct member_identity identity_dup(const struct member_identity *from);
void identity_free(struct member_identity *identity);

/* Embed it, zeroed, in the type's own member. Set the two timeouts; only read the rest. */
struct member {
    struct member_identity identity; /* Owned. */
    struct group *group;
    int32_t session_timeout_ms;
    int32_t rebalance_timeout_ms;
    struct timer session; /* Calls expire_member(). */
    struct peer *peer;    /* NULL after a restart, until it is heard from. */
    int64_t heard_ms;
    struct member_lane *lane;  /* Its history. */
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

/* These suit apply functions: they copy the identity and start no timer. A member that is removed
 * without history_member_left() and added again at once under the same id, as when its group
 * changes type, keeps its peer and its history. */
void member_add(struct group *group, struct member *member, const struct member_identity *identity);
void member_set_identity(struct member *member, const struct member_identity *identity);
/* The caller then frees the struct that holds it. */
void member_remove(struct member *member);

/* Notes a request from the member. It does not renew the session. */
void member_heard(struct member *member, struct peer *peer);
void member_renew_session(struct member *member);

/* For any deadline of a member. Both keep skipped time from counting against a present client. */
void member_start_timer(const struct member *member, struct timer *timer, int64_t delay_ms);
void member_spare(const struct member *member, struct timer *timer, int64_t skip_ms);

/* For a deadline whose removal the disk had no room for. It never fires again within a skip. */
void member_retry_later(const struct member *member, struct timer *timer);

/* Ends the wait for removed members to be added again. */
void members_drop_handovers(struct groups *groups);
