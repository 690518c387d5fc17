#include "broker/cluster/partition.h"

#include <stdlib.h>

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

/* A directory may come from a run with more nodes: their replicas fold onto those there are. */
static void add_replica(struct partition *partition, int32_t assigned)
{
    const struct cluster *cluster = partition->topic->cluster;
    int32_t id = (assigned - 1) % cluster->node_count + 1;
    if (node_bits(partition->replicas) & node_bit(id))
        return;
    partition->replica_ends[partition->replicas.count] = KEEPS_UP;
    partition->replicas.items[partition->replicas.count++] = id;
    partition->in_sync.items[partition->in_sync.count++] = id;
    if (partition->leader == NO_NODE && cluster_node_is_up(cluster, id))
        partition->leader = id;
}

struct partition *partition_new(struct topic *topic, int32_t index, const int8_t *assigned)
{
    int32_t factor = topic->replication_factor;
    struct partition *partition =
        xcalloc(1, sizeof *partition + factor * (sizeof(int64_t) + 2 * sizeof(int32_t)));
    partition->topic = topic;
    partition->index = index;
    partition->leader = NO_NODE;
    partition->replicas.items = (int32_t *)(partition->replica_ends + factor);
    partition->in_sync.items = partition->replicas.items + factor;
    for (int32_t i = 0; i < factor; i++)
        add_replica(partition, assigned[i]);
    return partition;
}

void partition_free(struct partition *partition)
{
    free(partition->epochs.items);
    free(partition);
}

int64_t partition_last_stable_offset(const struct partition *partition)
{
    if (partition->producers == NULL)
        return partition->high_watermark;
    int64_t stable = producers_stable_offset(partition->producers, partition->high_watermark);
    return MAX(stable, partition->log_start_offset);
}

enum kafka_error partition_check_replica(const struct partition *partition, int32_t node_id,
                                         int32_t known_epoch)
{
    if (partition_replica_end(partition, node_id) < 0)
        return KAFKA_NOT_LEADER_OR_FOLLOWER;
    if (known_epoch == NO_EPOCH || known_epoch == partition->leader_epoch)
        return KAFKA_NONE;
    return known_epoch < partition->leader_epoch ? KAFKA_FENCED_LEADER_EPOCH
                                                 : KAFKA_UNKNOWN_LEADER_EPOCH;
}

enum kafka_error partition_check_leader(const struct partition *partition, int32_t node_id,
                                        int32_t known_epoch)
{
    enum kafka_error error = partition_check_replica(partition, node_id, known_epoch);
    if (error == KAFKA_NONE && partition->leader != node_id)
        return KAFKA_NOT_LEADER_OR_FOLLOWER;
    return error;
}
