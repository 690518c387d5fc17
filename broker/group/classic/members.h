/* Adding and removing members, and ending the requests that they have parked. */
#pragma once

#include "broker/group/classic/state.h"

struct classic_member *classic_add_member(struct classic_group *classic,
                                          const struct member_identity *identity);
/* Answers what it has parked with `error`, and frees it. The group's state stays as it is. */
void classic_free_member(struct classic_member *member, enum kafka_error error);
/* The same for a member that is leaving. */
void classic_drop_member(struct classic_member *member, enum rebalance_cause cause);
void classic_set_assignment(struct classic_member *member, struct bytes assignment);

/* Gives whether it had a parked sync. */
bool classic_answer_sync(struct classic_member *member, enum kafka_error error);
void classic_answer_syncs(struct classic_group *classic, enum kafka_error error);
/* Clears every assignment, and fails each parked sync. */
void classic_abandon_assignment(struct classic_group *classic, enum kafka_error error);
/* Fails its parked join and sync, and its held heartbeat. */
void classic_fail_requests(struct classic_member *member, enum kafka_error error);
