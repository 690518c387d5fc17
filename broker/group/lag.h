/* How far a group is behind, on each partition that it reads or has an offset for. */
#pragma once

#include "broker/group/member.h"

/* It learns from the groups' events which topics each reads. */
struct lag_tracker {
    struct group_listener listener;
    const struct clock *clock;
    struct seek *seeks; /* NULL unless a group has lately looked for an offset that it lacks. */
};

struct lag_tracker *lag_tracker_new(struct groups *groups);

/* A group with no commit starts where its client chooses, and neither ListOffsets nor Fetch names a
 * group. So the start is what a client fetches, after it has found no offset for the group, and
 * then listed that one. If two groups might be meant, neither's start is known. */
void lag_note_missing_offset(struct lag_tracker *tracker, const struct group *group,
                             const struct exchange *exchange, struct bytes topic_name,
                             int32_t index);
void lag_note_listed_offset(struct lag_tracker *tracker, const struct exchange *exchange,
                            const struct partition *partition, int64_t offset);
void lag_note_fetch(struct lag_tracker *tracker, const struct exchange *exchange,
                    const struct partition *partition, int64_t offset);

struct group_partition {
    const struct partition *partition;
    const struct member *holder; /* The first of them, or NULL. */
    int64_t committed;           /* -1 if there is none. */
    int64_t lag; /* The records left to read: from the commit, the start, or the log's start. */
};

DECLARE_VALUE_ARRAY(group_partition_array, struct group_partition)

struct group_lag {
    struct group_partition_array partitions; /* By topic name and partition. */
    int64_t total;
    int32_t backlog_count;
    int64_t assigned_count; /* -1 if an assignment cannot be read. */
};

/* Lent until the group or a topic next changes. */
struct group_lag group_measure_lag(const struct group *group, struct arena *arena);
/* Its total alone, which is cheaper. */
int64_t group_lag(const struct group *group);
