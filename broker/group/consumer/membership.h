/* What requests in both protocols do to a member of a KIP-848 group. */
#pragma once

#include "broker/group/consumer/refusal.h"
#include "broker/group/consumer/state.h"

/* Both fail unless the request may speak for the member that they set. */
bool find_by_id(const struct group *group, struct bytes member_id, struct consumer **consumer,
                struct refusal *refusal);
bool find_by_identity(const struct group *group, struct bytes member_id, struct bytes instance_id,
                      struct consumer **consumer, struct refusal *refusal);
/* Against group.consumer.max.size. The group may still be a classic one. */
bool check_room(const struct group *group, struct bytes member_id, struct bytes instance_id,
                struct refusal *refusal);
/* The limits and the pattern, for a member that has this profile now, or NULL for a new one. The
 * group may be NULL, or still a classic one. */
bool check_profile(struct groups *groups, const struct group *group,
                   const struct consumer *consumer, const struct consumer_profile *profile,
                   struct refusal *refusal);

struct bytes random_member_id(struct groups *groups, struct arena *arena);

struct member_update {
    struct consumer *consumer; /* NULL for a new member, until its profile is saved. */
    bool takes_over;           /* A new process is taking this static member's seat. */
    struct consumer_profile profile;
    struct bytes client_reason;
    struct partition_set owned; /* What it says that it holds, or null. */

    /* Results. */
    bool subscription_changed;
    bool assignment_changed;
};

/* Starts update->profile from what the member has, with the request's identity. */
void begin_update(struct member_update *update, const struct exchange *exchange,
                  struct bytes member_id, struct bytes instance_id);
/* Stores the profile, raising the group epoch if it must, and renews the session. */
bool save_profile(struct consumer_group *group, struct member_update *update, struct peer *peer,
                  struct refusal *refusal);
/* Takes the member one step towards its target. */
bool advance_member(struct member_update *update, struct refusal *refusal);

void renew_session(struct consumer *consumer);
/* The member is removed if the timer, one of its own two, is still running at its timeout. */
void start_rebalance_timeout(struct consumer *consumer, struct timer *timer);
/* Tells the history that it now consumes what it is assigned. */
void report_assignment(struct consumer *consumer);

/* Frees the members, which must be distinct, and the group's body too if that makes it a classic
 * one. False, with nothing changed, if the disk is full. */
bool remove_consumers(struct consumer *const *consumers, size_t count, enum rebalance_cause cause,
                      struct bytes client_reason);
