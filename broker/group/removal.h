/* Deleting groups, and expiring old offsets and then the empty groups that have none. */
#pragma once

#include "broker/group/groups.h"

/* Removes an empty group with its offsets, and frees it. False if the disk is full. */
[[nodiscard]] bool group_delete(struct group *group);
/* Records nothing. */
void group_free(struct group *group);
void groups_remove_expired(struct groups *groups);
