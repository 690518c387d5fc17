/* One pass of compaction: it keeps each key's latest committed record. A tombstone, or the marker
 * of a transaction with no records left, is stamped with a date by one pass and removed by the
 * first pass after that date. The pass runs off the loop, on copies of what it needs. */
#pragma once

#include "broker/cluster/contents.h"

/* Starts a pass over the sealed segments up to an offset. */
void compaction_start(struct contents *contents, int64_t end_offset);
/* A pass that is under way will not touch the contents again. */
void compaction_abandon(struct contents *contents);
