/* The findings that a group's events give rise to. */
#pragma once

#include "broker/group/history/history.h"

void mistakes_check_heartbeat(const struct member *member);
void mistakes_check_connection(const struct history *history, const struct member *member);
void mistakes_check_commit(struct member_lane *lane, struct offset_array offsets);
void mistakes_check_assignment(struct history *history, const struct assignment_terms *terms);
/* Sets its excuse, if the member has one. */
void mistakes_check_departure(const struct member *member, enum rebalance_cause cause,
                              struct departure *departure);
void mistakes_check_leave_reason(struct member_lane *lane, struct bytes reason);
void mistakes_check_for_loop(const struct history *history);
