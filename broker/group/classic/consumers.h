/* What the coordinator reads in the subscriptions and assignments of groups of type "consumer". */
#pragma once

#include "broker/group/classic/state.h"

void consumers_read_topics(struct classic_group *classic);
void consumers_forget_topics(struct classic_group *classic);
/* Why a member of a settled group joins again with these. */
struct trigger consumers_explain_rejoin(struct classic_member *member, struct arena *arena,
                                        const struct join_group_request *request);
struct topic_array consumers_topics_of(const struct group *group, struct arena *arena);
struct partition_array consumers_partitions_of(const struct member *member, struct arena *arena);

/* These follow a member's join, its return to an assignment that it had, and a leader's sync. */
void consumers_note_join(struct classic_member *member);
void consumers_note_assignment(struct classic_member *member);
void consumers_note_assignments(struct classic_group *classic);
