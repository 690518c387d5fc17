/* The phases of a rebalance, and their deadlines. */
#pragma once

#include "broker/group/classic/state.h"

/* Starts a rebalance, or adds the trigger to the one that is being prepared. It waits for
 * classic_advance(), so members can be dropped or parked between the two. */
void classic_trigger(struct classic_group *classic, const struct trigger *trigger);
void classic_advance(struct classic_group *classic);
/* After a deadline: everyone's having joined ends the wait even within the initial delay. */
void classic_advance_now(struct classic_group *classic);
/* Drops the member, and triggers a rebalance. */
void classic_evict(struct classic_member *member, enum rebalance_cause cause,
                   struct bytes client_reason);
/* After a coordinator move: the present phase gets its whole time again. */
void classic_restart_phase(struct classic_group *classic);
/* After an import or recovery: starts the sessions, and a rebalance if there is a trigger. */
void classic_resume(struct group *group, const struct trigger *trigger);
