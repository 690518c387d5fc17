/* KIP-848 groups, as the rest of the broker sees them. */
#pragma once

#include "broker/group/consumer/refusal.h"
#include "broker/group/groups.h"
#include "protocol/messages/consumer_group_describe.msg.h"
#include "protocol/messages/consumer_group_heartbeat.msg.h"

void consumer_register_records(struct groups *groups);
/* After recovery: gives every member of a KIP-848 group fresh deadlines. */
void consumer_group_resume(struct group *group);

/* The request must be well formed, and this node its group's coordinator. */
bool consumer_group_heartbeat(struct groups *groups, struct exchange *exchange,
                              const struct consumer_group_heartbeat_request *request,
                              struct consumer_group_heartbeat_response *response,
                              struct refusal *refusal);
/* Fills in all but `group_id`, which says which group. The result borrows from the group. */
void consumer_group_describe(const struct groups *groups,
                             struct consumer_group_describe_response_group *described,
                             struct arena *arena);
