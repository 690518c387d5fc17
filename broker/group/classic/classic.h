/* Classic groups, as the rest of the coordinator sees them. */
#pragma once

#include "broker/group/classic/records.msg.h"
#include "broker/group/history/history.h"
#include "protocol/messages/describe_groups.msg.h"

extern const struct group_ops classic_ops;

void classic_register_records(struct groups *groups);
/* Makes the body of an empty group that has no record. */
void *classic_new_body(struct group *group);
/* Whether the journal has a record of this classic group. */
bool classic_is_recorded(const struct group *group);
/* JoinGroup for a group that is missing (NULL), or empty and of another type. */
enum reply classic_join_afresh(struct groups *groups, struct group *group,
                               struct exchange *exchange, const struct join_group_request *request);
/* A new id, as Kafka makes them: the instance id or else the client id, a dash and a UUID. */
struct bytes classic_new_member_id(struct groups *groups, struct exchange *exchange,
                                   struct bytes instance_id);

/* What the group, of any type, waits for that is not a member. The action completes "waits for". */
struct awaited classic_awaits_newcomers(const struct group *group);
void classic_describe(const struct group *group, struct arena *arena,
                      struct describe_groups_response_group *described);

/* To another type: export the group, stage classic_ops.stage_removal() and the new type's records,
 * and commit. The export has every protocol of each member, and borrows nothing from the group. */
struct classic_group_record classic_export(const struct group *group, struct arena *arena);

/* From another type: stage that type's removal, then this, and commit. Where the record has no
 * leader or protocol, the first member leads and the members vote. They must share a protocol. */
void classic_stage_import(struct group *group, struct classic_group_record *record);
/* After that commit, or after recovery: starts the sessions, and a rebalance if there is a trigger.
 */
void classic_resume(struct group *group, const struct trigger *trigger);
