/* The group epoch, and the assignment that follows it. Each function that gives false has changed
 * nothing, because the disk is full. */
#pragma once

#include "broker/group/consumer/state.h"

/* Stages a rise of the group epoch. Once that is committed, report it with epoch_rose(). */
void stage_next_epoch(const struct consumer_group *group);
void epoch_rose(struct consumer_group *group, const struct trigger *trigger);
bool raise_epoch(struct consumer_group *group, const struct trigger *trigger);

/* Raises the epoch if a subscribed topic was created, grown or deleted since the assignment. */
bool follow_topics(struct consumer_group *group);
/* Looks for topics that match the members' patterns, if that is due. */
void follow_patterns(struct consumer_group *group);
/* Assigns, if the epoch has risen, the assignment interval has passed, and there is room. */
bool assign_if_due(struct consumer_group *group);

/* Tells the history if the rebalance is over. */
void note_if_settled(const struct consumer_group *group);
