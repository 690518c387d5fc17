/* Classic groups, as the rest of the broker sees them. */
#pragma once

#include "broker/group/classic/join.h"
#include "protocol/messages/describe_groups.msg.h"

void classic_describe(const struct group *group, struct arena *arena,
                      struct describe_groups_response_group *described);
