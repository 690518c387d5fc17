/* How far a group is behind on each partition that it holds or has an offset for. */
#pragma once

#include "broker/group/member.h"

struct group_partition {
    const struct partition *partition;
    const struct member *holder; /* Or NULL. */
    int64_t committed;           /* -1 if there is none. */
    int64_t end_offset;          /* The high watermark. */
    int64_t lag;                 /* With nothing committed, all that the log holds. */
};

DECLARE_VALUE_ARRAY(group_partition_array, struct group_partition)

/* By topic name and partition. Lent until the group or a topic next changes. */
struct group_partition_array group_partitions(const struct group *group, struct arena *arena);
int64_t group_lag(const struct group *group);
