/* The target assignment: what each member should come to hold. */
#pragma once

#include "broker/group/consumer/state.h"

/* Fails unless the name is in group.consumer.assignors. */
bool target_check_assignor(const struct settings *settings, struct bytes name,
                           struct verdict *verdict);
/* The enabled assignor with the most votes, or else the default. */
const struct assignor *target_assignor(const struct settings *settings,
                                       const int32_t votes[ASSIGNOR_COUNT]);

/* Assigns for the present group epoch, and stages the targets that differ, with the group. False,
 * with nothing staged, if they would pass max.group.metadata.bytes. */
bool target_stage(struct consumer_group *group);
