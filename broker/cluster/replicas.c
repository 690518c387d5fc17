#include "broker/cluster/replicas.h"

#include "broker/cluster/producers.h"

uint64_t node_bits(struct int32_array node_ids)
{
    uint64_t bits = 0;
    FOR_EACH (id, node_ids)
        bits |= node_bit(*id);
    return bits;
}

static struct int32_array replicas_among(const struct partition *partition, uint64_t nodes,
                                         struct arena *arena)
{
    struct int32_array found = {0};
    FOR_EACH (id, partition->replicas)
        if (nodes & node_bit(*id))
            int32_array_add(arena, &found, *id);
    return found;
}

struct int32_array partition_offline_replicas(const struct partition *partition,
                                              struct arena *arena)
{
    uint64_t down = 0;
    FOR_EACH (id, partition->replicas)
        if (!cluster_node_is_up(partition->topic->cluster, *id))
            down |= node_bit(*id);
    return replicas_among(partition, down, arena);
}

struct int32_array partition_eligible_replicas(const struct partition *partition,
                                               struct arena *arena)
{
    return replicas_among(partition, partition->eligible, arena);
}

int64_t partition_replica_end(const struct partition *partition, int32_t node_id)
{
    for (int32_t i = 0; i < partition->replicas.count; i++) {
        int64_t end = partition->replica_ends[i];
        if (partition->replicas.items[i] == node_id)
            return end == KEEPS_UP ? partition->log_end_offset : end;
    }
    return -1;
}

static int64_t lowest_end_of(const struct partition *partition, struct int32_array node_ids)
{
    int64_t lowest = partition->log_end_offset;
    FOR_EACH (id, node_ids) {
        int64_t end = partition_replica_end(partition, *id);
        lowest = MIN(lowest, end);
    }
    return lowest;
}

int64_t partition_lowest_replica_end(const struct partition *partition)
{
    return lowest_end_of(partition, partition->replicas);
}

bool partition_is_under_min_in_sync(const struct partition *partition)
{
    return partition->in_sync.count <
           MIN(partition->topic->config.min_insync_replicas, partition->replicas.count);
}

bool partition_is_held_back(const struct partition *partition)
{
    FOR_EACH (id, partition->in_sync)
        if (*id != partition->leader && partition->topic->cluster->nodes[*id - 1].is_lagging)
            return true;
    return false;
}

void partition_raise_watermark(struct partition *partition)
{
    partition_stir(partition);
    if (partition_is_under_min_in_sync(partition))
        return;
    int64_t watermark = partition->durable_offset;
    if (partition->in_sync.count > 1) {
        int64_t copied = lowest_end_of(partition, partition->in_sync);
        watermark = MIN(watermark, copied);
    }
    if (watermark <= partition->high_watermark)
        return;
    partition->high_watermark = watermark;
    if (partition->producers != NULL)
        producers_settle(partition->producers, watermark);
}

/* Lets the replica copy, or stops it where it is. Returns whether it is in sync now. */
static bool review_replica(struct partition *partition, int32_t at, bool was_in_sync)
{
    const struct node *node = &partition->topic->cluster->nodes[partition->replicas.items[at] - 1];
    bool is_connected = node->is_up && partition->leader != NO_NODE;
    if (node->id == partition->leader || (is_connected && !node->is_lagging)) {
        partition->replica_ends[at] = KEEPS_UP;
        return true;
    }
    if (partition->replica_ends[at] == KEEPS_UP)
        partition->replica_ends[at] = partition->log_end_offset;
    return was_in_sync && is_connected && timer_is_running(&node->lag_timer);
}

void partition_review_replicas(struct partition *partition)
{
    uint64_t before = node_bits(partition->in_sync);
    partition->in_sync.count = 0;
    for (int32_t at = 0; at < partition->replicas.count; at++) {
        int32_t id = partition->replicas.items[at];
        if (review_replica(partition, at, (before & node_bit(id)) != 0))
            partition->in_sync.items[partition->in_sync.count++] = id;
    }
    uint64_t after = node_bits(partition->in_sync);
    partition->topic->cluster->in_sync_shrinks += (before & ~after) != 0;

    /* Below the minimum the watermark stands still, so whoever leaves misses nothing under it. */
    if (partition_is_under_min_in_sync(partition)) {
        partition->eligible = (partition->eligible | before) & ~after;
        partition_fail_waiters(partition, KAFKA_NOT_ENOUGH_REPLICAS_AFTER_APPEND);
    } else {
        partition->eligible = 0;
    }
    partition_raise_watermark(partition);
}
