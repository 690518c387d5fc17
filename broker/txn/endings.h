/* Writes the markers of decided transactions.
 *
 * Markers follow the decision's sync. An ending holds its transactional id back only until they are
 * appended, so the next transaction does not wait for their sync as well. Its record stays until
 * they are durable, and names the offset at which the transaction began in each partition: after a
 * crash, exactly those partitions where it is still open get their marker again. */
#pragma once

#include "broker/txn/txns.h"

extern const struct record_type ending_record_type;

/* Commits what is staged, and the removal of the endings that have finished. NONE, or
 * COORDINATOR_NOT_AVAILABLE, with nothing changed, if the disk is full. */
[[nodiscard]] enum kafka_error txns_commit(struct txns *txns);

/* Adds the partition, in the store's arena, if it takes a marker. Accepts NULL. */
void ending_add_partition(struct txns *txns, struct ending_record *record,
                          const struct partition *partition);
/* Commits the record with all else that is staged, as txns_commit(), and sets about the markers. */
[[nodiscard]] enum kafka_error ending_commit(struct txns *txns, const struct ending_record *record);

/* Calls `visit` for each partition whose marker readers cannot see yet. */
void endings_visit_pending(const struct txn *txn,
                           void (*visit)(void *context, struct bytes topic, int32_t index),
                           void *context);

/* Whether one of them is yet to end the transaction that this producer has open there. */
bool endings_cover(const struct txns *txns, const struct partition *partition,
                   const struct producer *producer);

/* After recovery. */
void endings_resume(struct txns *txns);
void endings_free(struct txns *txns);
