/* The course of each rebalance, its lines in the log, and the totals. */
#pragma once

#include "broker/group/history/history.h"

/* These follow the events of the same names. */
void rebalances_begin(struct history *history, int32_t generation, const struct trigger *trigger);
void rebalances_widen(struct history *history, const struct trigger *trigger);
void rebalances_avoid(struct history *history, const struct trigger *trigger);
void rebalances_choose_generation(struct history *history, int32_t generation);
void rebalances_end(struct history *history);

/* The open rebalance, if any, waits no longer for this member. */
void rebalances_stop_awaiting(struct member_lane *lane, bool is_gone);
void rebalances_note_commit(struct history *history);
void rebalances_free(struct history *history);
