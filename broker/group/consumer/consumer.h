/* KIP-848 groups, as the rest of the broker sees them. */
#pragma once

#include "broker/group/consumer/heartbeat.h"
#include "protocol/messages/consumer_group_describe.msg.h"

/* Fills in all but `group_id`. `core` may be NULL, or of another type. The result borrows from it.
 */
void consumer_group_describe(const struct group *core,
                             struct consumer_group_describe_response_group *described,
                             struct arena *arena);
