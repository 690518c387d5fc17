#include "broker/cluster/coordinators.h"

static struct placement internal_placement(const struct cluster *cluster,
                                           enum coordinator_kind kind)
{
    const struct settings *settings = cluster->env->settings;
    struct placement placement = {settings->offsets_topic_num_partitions,
                                  settings->offsets_topic_replication_factor};
    if (kind == TRANSACTION_COORDINATOR)
        placement = (struct placement){settings->transaction_state_log_num_partitions,
                                       settings->transaction_state_log_replication_factor};
    placement.replication_factor = MIN(placement.replication_factor, cluster->node_count);
    return placement;
}

struct topic *cluster_require_internal_topic(struct cluster *cluster, enum coordinator_kind kind)
{
    if (cluster->internal_topics[kind] != NULL)
        return cluster->internal_topics[kind];

    /* Partition p starts on node p + 1, as cluster_coordinator() has said until now. */
    struct placement placement = internal_placement(cluster, kind);
    int32_t factor = placement.replication_factor;
    int32_t *replicas = arena_calloc(store_arena(cluster->env->store),
                                     placement.partition_count * factor, sizeof *replicas);
    for (int32_t i = 0; i < placement.partition_count * factor; i++)
        replicas[i] = (i / factor + i % factor) % cluster->node_count + 1;
    placement.replicas = replicas;

    struct topic_record_override overrides[] = {
        {BYTES("cleanup.policy"), BYTES("compact")},
        {BYTES("compression.type"),
         kind == GROUP_COORDINATOR ? BYTES("producer") : BYTES("uncompressed")},
        {BYTES("segment.bytes"), BYTES("104857600")},
    };
    return cluster_create_topic(
        cluster, cluster_internal_names[kind], &placement,
        (struct topic_record_override_array){overrides, COUNT_OF(overrides)});
}

static int32_t slot_of(struct bytes id, int32_t partition_count)
{
    int32_t hash = bytes_java_hash(id);
    return (hash == INT32_MIN ? 0 : MAX(hash, -hash)) % partition_count;
}

struct partition *cluster_coordinator_partition(const struct cluster *cluster,
                                                enum coordinator_kind kind, struct bytes id)
{
    const struct topic *topic = cluster->internal_topics[kind];
    return topic != NULL ? topic->partitions[slot_of(id, topic->partition_count)] : NULL;
}

int32_t cluster_coordinator(const struct cluster *cluster, enum coordinator_kind kind,
                            struct bytes id)
{
    const struct partition *partition = cluster_coordinator_partition(cluster, kind, id);
    if (partition != NULL)
        return partition->leader;
    return slot_of(id, internal_placement(cluster, kind).partition_count) % cluster->node_count + 1;
}

int32_t cluster_coordinator_epoch(const struct cluster *cluster, enum coordinator_kind kind,
                                  struct bytes id)
{
    const struct partition *partition = cluster_coordinator_partition(cluster, kind, id);
    return partition != NULL ? partition->leader_epoch : 0;
}

int32_t cluster_find_coordinator(struct cluster *cluster, enum coordinator_kind kind,
                                 struct bytes id)
{
    if (cluster_require_internal_topic(cluster, kind) == NULL)
        return NO_NODE;
    return cluster_coordinator(cluster, kind, id);
}

enum kafka_error cluster_check_hashed_coordinator(const struct cluster *cluster,
                                                  enum coordinator_kind kind, struct bytes id,
                                                  int32_t node_id)
{
    if (cluster_coordinator(cluster, kind, id) != node_id)
        return KAFKA_NOT_COORDINATOR;
    const struct partition *partition = cluster_coordinator_partition(cluster, kind, id);
    if (partition != NULL && cluster->env->clock->now_ms < partition->loaded_ms)
        return KAFKA_COORDINATOR_LOAD_IN_PROGRESS;
    return KAFKA_NONE;
}

bool cluster_coordinator_moved(const struct cluster *cluster, enum coordinator_kind kind,
                               struct bytes id)
{
    const struct partition *partition = cluster_coordinator_partition(cluster, kind, id);
    return partition != NULL && partition->has_moved;
}
