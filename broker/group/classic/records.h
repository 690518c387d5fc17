/* A classic group in the journal. Between rebalances that finish, its state is only in memory, as
 * in Kafka: a restart goes back to the last stable generation. */
#pragma once

#include "broker/group/classic/records.msg.h"
#include "broker/group/classic/state.h"

void classic_register_records(struct groups *groups);
void classic_stage_removal(struct group *group);

/* These three commit the store, and give false, with nothing changed, if the disk is full. */

/* An empty group, in place of an empty one of another type if `replaced` is not NULL. */
[[nodiscard]] bool classic_create(struct groups *groups, struct group *replaced, struct bytes id);
/* Makes the group stable. Members that the leader leaves out get no bytes. */
[[nodiscard]] bool classic_store_assignment(struct classic_group *classic,
                                            struct sync_group_request_assignment_array given);
/* Gives a static member of a stable group its successor's id, timeouts and metadata. */
[[nodiscard]] bool classic_store_restart(struct classic_member *member, struct bytes id,
                                         const struct join_group_request *request);

/* Makes a group with no members empty, in the next generation. As in Kafka, a full disk does not
 * stop that, or the group could not be deleted. */
void classic_store_empty(struct classic_group *classic);

/* To another type: export the group, stage its removal and the new type's records,
 * and commit. The export has every protocol of each member, and borrows nothing from the group. */
struct classic_group_record classic_export(const struct group *group, struct arena *arena);

/* From another type: stage that type's removal, then this, and commit. Where the record has no
 * leader or protocol, the first member leads and the members vote. They must share a protocol. */
void classic_stage_import(struct group *group, struct classic_group_record *record);
