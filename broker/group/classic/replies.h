/* What JoinGroup and SyncGroup answer. */
#pragma once

#include "broker/group/classic/state.h"

enum reply classic_refuse_join(struct exchange *exchange, struct bytes member_id,
                               enum kafka_error error);
/* The generation, and for the leader the members too. */
enum reply classic_accept_join(const struct classic_member *member, struct exchange *exchange);
void classic_describe_generation(const struct classic_member *member, struct exchange *exchange);
/* Answers the member's parked join, if it has one: with the generation, or with an error. */
void classic_answer_join(struct classic_member *member, enum kafka_error error);

void classic_fill_sync(struct classic_member *member, struct sync_group_response *response,
                       enum kafka_error error);
