/* Between partition sets and the consumer protocol that classic members embed in their requests.
 * Topics and partitions that do not exist are left out both ways. */
#pragma once

#include "broker/cluster/cluster.h"
#include "broker/group/consumer/partition_set.h"
#include "broker/group/consumer_protocol.h"

/* Both give NULL for what is malformed, and otherwise set the partitions that it names. */
const struct consumer_protocol_subscription *
embedded_read_subscription(const struct cluster *cluster, struct bytes metadata,
                           struct partition_set *owned, struct arena *arena);
const struct consumer_protocol_assignment *embedded_read_assignment(const struct cluster *cluster,
                                                                    struct bytes bytes,
                                                                    struct partition_set *assigned,
                                                                    struct arena *arena);

/* In the version of the member's own `subscription`. */
struct bytes embedded_write_assignment(const struct cluster *cluster, struct partition_set set,
                                       struct bytes subscription, struct arena *arena);
