/* JoinGroup. */
#pragma once

#include "broker/group/classic/state.h"

enum reply classic_join(struct group *group, struct exchange *exchange,
                        const struct join_group_request *request);
/* For a group that is missing (NULL), or empty and of another type. */
enum reply classic_join_afresh(struct groups *groups, struct group *group,
                               struct exchange *exchange, const struct join_group_request *request);
