/* Whom a request may speak for, and whether the group has room for what it asks. */
#pragma once

#include "broker/group/consumer/state.h"

/* Fails unless the request may speak for the member that it sets. */
bool consumer_find(const struct group *group, struct bytes member_id, struct bytes instance_id,
                   struct consumer **consumer, struct verdict *verdict);
/* Against group.consumer.max.size. The group may still be a classic one. */
bool consumer_check_room(const struct group *group, struct bytes member_id,
                         struct bytes instance_id, struct verdict *verdict);
/* The limits and the pattern, for a member that has this profile now, or NULL for a new one. The
 * group may be NULL, or still a classic one. */
bool consumer_check_profile(struct groups *groups, const struct group *group,
                            const struct consumer *consumer, const struct consumer_profile *profile,
                            struct verdict *verdict);
