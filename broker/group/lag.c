#include "broker/group/lag.h"

#include "broker/group/history/rebalances.h"
#include "broker/group/offsets/offsets.h"

static void add(struct arena *arena, struct group_partition_array *list, const struct group *group,
                const struct partition *partition, int64_t committed)
{
    if (partition == NULL)
        return;
    int64_t position = MAX(committed, partition->log_start_offset);
    group_partition_array_add(
        arena, list,
        (struct group_partition){
            .partition = partition,
            .holder = history_holder(group, partition->topic->name, partition->index),
            .committed = committed,
            .end_offset = partition->high_watermark,
            .lag = MAX(partition->high_watermark - position, 0),
        });
}

static struct group_partition_array list_unsorted(const struct group *group, struct arena *arena)
{
    const struct cluster *cluster = group->groups->cluster;
    struct group_partition_array list = {0};

    FOR_EACH_TOPIC_OFFSETS(offsets, group)
    {
        const struct topic *topic = cluster_find_topic(cluster, offsets->name);
        FOR_EACH_OFFSET(stored, &offsets->committed)
        add(arena, &list, group, topic_partition(topic, stored->partition), stored->offset);
    }
    for (const struct held_topic *held = group->history != NULL ? group->history->topics : NULL;
         held != NULL; held = held->by_name.next) {
        const struct topic *topic = cluster_find_topic(cluster, held->name);
        const struct topic_offsets *offsets = offsets_find_topic(group, held->name);
        for (int32_t index = 0; index < held->count; index++) {
            const struct holding *holding = &held->partitions[index];
            if ((holding->holder != NULL || holding->stopped_by != NULL) &&
                offsets_find(offsets, index) == NULL)
                add(arena, &list, group, topic_partition(topic, index), -1);
        }
    }
    return list;
}

static int compare(const void *left, const void *right)
{
    const struct partition *a = ((const struct group_partition *)left)->partition;
    const struct partition *b = ((const struct group_partition *)right)->partition;

    return a->topic != b->topic ? bytes_compare(a->topic->name, b->topic->name)
                                : a->index - b->index;
}

struct group_partition_array group_partitions(const struct group *group, struct arena *arena)
{
    struct group_partition_array list = list_unsorted(group, arena);

    if (list.count > 1)
        qsort(list.items, list.count, sizeof *list.items, compare);
    return list;
}

int64_t group_lag(const struct group *group)
{
    struct arena arena = {0};
    struct group_partition_array list = list_unsorted(group, &arena);
    int64_t lag = 0;

    FOR_EACH (each, list)
        lag += each->lag;
    arena_free(&arena);
    return lag;
}
