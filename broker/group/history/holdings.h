/* Who consumes each partition, and what it costs while nobody does. */
#pragma once

#include "broker/group/history/history.h"

/* NULL if no member has held it. */
struct holding *holdings_find(struct history *history, const struct partition *partition);
/* From now on the lane holds exactly these, or of what it held only these. */
void holdings_assign(struct member_lane *lane, struct partition_array partitions);
void holdings_keep(struct member_lane *lane, struct partition_array partitions);
/* The last `ms` count as no loss. */
void holdings_excuse(struct history *history, int64_t ms);
/* Everything that the lane holds stands still from then on. */
void holdings_stop_all(struct member_lane *lane, int64_t stopped_ms);
/* Notes in the rebalance what it changed. Gives the number of partitions that are held, or -1 if
 * some are on their way to another member. */
int32_t holdings_settle(struct history *history, struct rebalance *rebalance);
void holdings_drop_changes(struct history *history, struct rebalance *rebalance);
void holdings_free(struct history *history);
