/* One partition's share of a Produce request: Kafka's checks in Kafka's order, then the append. */
#pragma once

#include "broker/api/handlers.h"
#include "broker/cluster/partition.h"

/* Fills in the result. Returns the offset after the batch, or -1 if it was refused. See
 * batch_validate() for `expansion`. */
int64_t produce_batch(struct call *call, const struct produce_request *request,
                      struct partition *partition, struct bytes records, size_t *expansion,
                      struct produce_response_partition *result);
