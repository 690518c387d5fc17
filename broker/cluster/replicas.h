/* Replication, modelled: there is one copy of the data, and an end offset for each replica. A
 * replica on a healthy node copies at once; any other stays where it was. */
#pragma once

#include "broker/cluster/waiters.h"

int64_t partition_lowest_replica_end(const struct partition *partition);

/* Brings the in-sync set into line with the leader, the nodes and min.insync.replicas. */
void partition_review_replicas(struct partition *partition);
/* Call it when the durable offset has grown. */
void partition_raise_watermark(struct partition *partition);
