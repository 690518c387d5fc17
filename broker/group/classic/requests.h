/* SyncGroup, Heartbeat and LeaveGroup. */
#pragma once

#include "broker/group/classic/state.h"

enum reply classic_sync(struct group *group, struct exchange *exchange,
                        const struct sync_group_request *request);
enum reply classic_heartbeat(struct group *group, struct exchange *exchange,
                             const struct heartbeat_request *request);
void classic_leave(struct group *group, const struct leave_group_request *request,
                   struct leave_group_response *response);
