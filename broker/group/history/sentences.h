/* The history in plain words, for the log, `muster explain` and the page. */
#pragma once

#include "broker/group/history/history.h"

/* Such as "billing-2 left, saying ...". Clients' text goes in as it is. */
void describe_trigger(struct buffer *text, const struct kept_trigger *trigger);
/* How it went, in whole sentences. */
void describe_course(struct buffer *text, const struct rebalance *rebalance);
/* Its generation, every trigger and its course. */
void describe_rebalance(struct buffer *text, const struct rebalance *rebalance);
/* Accepts NULL. */
void describe_totals(struct buffer *text, const struct history *history);
/* Such as "12 ms" or "45.0 s". */
void describe_duration(struct buffer *text, int64_t ms);
const char *outcome_name(enum outcome outcome);
