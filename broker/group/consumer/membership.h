/* What requests in both protocols do to a member of a KIP-848 group. */
#pragma once

#include "broker/group/consumer/state.h"

struct bytes consumer_new_member_id(struct groups *groups, struct arena *arena);

struct member_update {
    struct consumer *consumer; /* NULL for a new member, until its profile is saved. */
    bool takes_over;           /* A new process is taking this static member's place. */
    struct consumer_profile profile;
    struct bytes client_reason;
    struct partition_set owned; /* What it says that it holds, or null. */

    /* Results. */
    bool subscription_changed;
    bool assignment_changed;
};

/* Starts update->profile from what the member has, with the request's identity. */
void consumer_begin_update(struct member_update *update, const struct exchange *exchange,
                           struct bytes member_id, struct bytes instance_id);
/* Stores the profile, raising the group epoch if it must, and renews the session. */
bool consumer_save_profile(struct consumer_group *group, struct member_update *update,
                           struct peer *peer, struct verdict *verdict);
/* Takes the member one step towards its target. */
bool consumer_advance(struct member_update *update, struct verdict *verdict);
/* Tells the listeners that it now consumes what it is assigned. */
void consumer_report_assignment(struct consumer *consumer);
