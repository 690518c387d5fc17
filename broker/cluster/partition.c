#include "broker/cluster/partition.h"

#include <stdlib.h>

#include "broker/cluster/contents.h"
#include "broker/cluster/replicas.h"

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
    partition_dismiss_waiters(partition);
    if (partition->contents != NULL)
        contents_free(partition->contents);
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
