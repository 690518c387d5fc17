/* The classic protocol as a KIP-848 group speaks it. A member's epoch is its generation, the broker
 * does the assigning, and no request is ever parked. */
#pragma once

#include "broker/group/groups.h"

enum reply classic_member_join(struct group *core, struct exchange *exchange,
                               const struct join_group_request *request);
enum reply classic_member_sync(struct group *core, struct exchange *exchange,
                               const struct sync_group_request *request);
enum reply classic_member_heartbeat(struct group *core, struct exchange *exchange,
                                    const struct heartbeat_request *request);
void classic_members_leave(struct group *core, const struct leave_group_request *request,
                           struct leave_group_response *response);
