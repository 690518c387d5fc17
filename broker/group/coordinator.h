/* The group coordinator as a whole: its types of group, and its start and end. */
#pragma once

#include "broker/group/groups.h"

struct groups *groups_new(const struct env *env, struct cluster *cluster);
/* After recovery. */
void groups_start(struct groups *groups);
/* After a skip of time. */
void groups_end_skip(struct groups *groups, int64_t ms);
void groups_free(struct groups *groups);
