/* The group epoch, and the assignment that follows it. Each function that gives false has changed
 * nothing, because the disk is full. */
#pragma once

#include "broker/group/consumer/state.h"

/* Stages a rise of the group epoch. Once that is committed, report it with epoch_rose(), saying
 * whether the group needed an assignment already. */
void epoch_stage_next(const struct consumer_group *group);
void epoch_rose(struct consumer_group *group, bool was_pending, const struct trigger *trigger);
bool epoch_raise(struct consumer_group *group, const struct trigger *trigger);

/* Raises the epoch if a subscribed topic was created, grown or deleted since the assignment. */
bool epoch_follow_topics(struct consumer_group *group);
/* Looks for topics that match the members' patterns, if that is due. */
void epoch_follow_patterns(struct consumer_group *group);
/* Assigns, if the epoch has risen, the assignment interval has passed, and there is room. */
bool epoch_assign_if_due(struct consumer_group *group);

/* Tells the listeners if the rebalance is over. */
void epoch_note_if_settled(const struct consumer_group *group);
