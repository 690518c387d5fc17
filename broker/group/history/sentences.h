/* The history in plain words, for the log, `muster explain` and the page. */
#pragma once

#include "broker/group/history/history.h"

/* Such as "billing-2 left, saying ...". Clients' text goes in as it is. */
void history_describe_trigger(struct buffer *text, const struct kept_trigger *trigger);
/* How it went, in whole sentences. */
void history_describe_course(struct buffer *text, const struct rebalance *rebalance);
/* Its generation, every trigger and its course. */
void history_describe_rebalance(struct buffer *text, const struct rebalance *rebalance);
/* Accepts NULL. */
void history_describe_totals(struct buffer *text, const struct history *history);
/* Such as "12 ms" or "45.0 s". */
void history_describe_duration(struct buffer *text, int64_t ms);
const char *rebalance_outcome_name(enum outcome outcome);
