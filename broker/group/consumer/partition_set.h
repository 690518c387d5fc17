/* Sets of partitions, as arrays sorted by topic id and then by index. */
#pragma once

#include "broker/group/consumer/records.msg.h"
#include "protocol/support/map.h"

struct assigned_partition {
    struct uuid topic_id;
    int32_t index;
    int32_t epoch; /* Since when its member has had it. */
};

DECLARE_ARRAY(partition_set, struct assigned_partition);

static inline void partition_set_add(struct arena *arena, struct partition_set *set,
                                     struct assigned_partition partition)
{
    array_add(arena, (struct any_array *)set, sizeof partition, &partition);
}

/* Puts a set that was added to in any order right again, dropping repeats. */
void partition_set_sort(struct partition_set *set);
/* NULL if it is not there. */
const struct assigned_partition *partition_set_find(struct partition_set set, struct uuid topic_id,
                                                    int32_t index);
bool partition_set_equal(struct partition_set a, struct partition_set b);
/* Whether any partition is in both. */
bool partition_sets_meet(struct partition_set a, struct partition_set b);
struct partition_set partition_set_union(struct partition_set a, struct partition_set b,
                                         struct arena *arena);

/* Moves the partitions of the set's first topic to `indexes`. False once the set is used up. */
bool partition_set_take_topic(struct partition_set *rest, struct arena *arena,
                              struct uuid *topic_id, struct int32_array *indexes);

/* The stored form. The caller frees the items of a set that comes from it. */
struct consumer_holdings_run_array partition_set_to_runs(struct partition_set set,
                                                         struct arena *arena);
struct partition_set partition_set_from_runs(struct consumer_holdings_run_array runs);

/* How many members of a group hold each partition: more than one only if a classic leader said so.
 * NULL is empty, and it is NULL again once every claim is dropped. */
struct claims;

void claims_add(struct claims **claims, struct partition_set set);
void claims_drop(struct claims **claims, struct partition_set set);
bool claims_include(const struct claims *claims, const struct assigned_partition *partition);
