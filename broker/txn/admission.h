/* What Produce asks of the transaction coordinator. */
#pragma once

#include "broker/txn/txns.h"

/* Whether a transactional batch may go into the partition, which from version 12 of Produce joins
 * the transaction here, so the reply must wait for the journal. May set a constant *message. */
[[nodiscard]] enum kafka_error txns_admit_batch(struct txns *txns, struct bytes transactional_id,
                                                struct partition *partition,
                                                const struct batch_header *header,
                                                int16_t produce_version, struct bytes *message);
