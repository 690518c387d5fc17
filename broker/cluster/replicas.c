#include "broker/cluster/replicas.h"

#include <assert.h>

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

void partition_raise_watermark(struct partition *partition)
{
    partition_note_change(partition);
    if (partition_is_under_min_in_sync(partition))
        return;
    int64_t watermark = partition->durable_offset;
    if (partition->in_sync.count > 1) {
        int64_t copied = lowest_end_of(partition, partition->in_sync);
        watermark = MIN(watermark, copied);
    }
    if (watermark <= partition->high_watermark)
        return;
    assert(partition->log_start_offset <= watermark && watermark <= partition->log_end_offset);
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
    assert(partition->leader == NO_NODE || (after & node_bit(partition->leader)));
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
