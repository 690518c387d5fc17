/* ConsumerGroupHeartbeat: joining, staying and leaving. */
#pragma once

#include "broker/group/consumer/state.h"
#include "protocol/messages/consumer_group_heartbeat.msg.h"

/* The request must be well formed, and this node its group's coordinator. */
bool consumer_group_heartbeat(struct groups *groups, struct exchange *exchange,
                              const struct consumer_group_heartbeat_request *request,
                              struct consumer_group_heartbeat_response *response,
                              struct verdict *verdict);
