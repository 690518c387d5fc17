#include "broker/cluster/registry.h"

const struct bytes cluster_internal_names[COORDINATOR_KINDS] = {
    [GROUP_COORDINATOR] = {"__consumer_offsets", sizeof "__consumer_offsets" - 1},
    [TRANSACTION_COORDINATOR] = {"__transaction_state", sizeof "__transaction_state" - 1},
};

bool cluster_is_internal_name(struct bytes name, enum coordinator_kind *kind)
{
    *kind = bytes_equal(name, cluster_internal_names[GROUP_COORDINATOR]) ? GROUP_COORDINATOR
                                                                         : TRANSACTION_COORDINATOR;
    return bytes_equal(name, cluster_internal_names[*kind]);
}

struct topic *cluster_find_topic(const struct cluster *cluster, struct bytes name)
{
    struct topic *topic;
    MAP_FIND(by_name, cluster->topics, name, topic);
    return topic;
}

struct topic *cluster_find_topic_by_id(const struct cluster *cluster, struct uuid id)
{
    struct topic *topic;
    HASH_FIND(by_id, cluster->topics_by_id, &id, sizeof id, topic);
    return topic;
}

static struct bytes fold_name(struct bytes name)
{
    char *folded = (char *)bytes_dup(name).data;
    for (size_t i = 0; i < name.size; i++)
        if (folded[i] == '.')
            folded[i] = '_';
    return (struct bytes){folded, name.size};
}

struct topic *cluster_find_lookalike_topic(const struct cluster *cluster, struct bytes name)
{
    struct bytes folded = fold_name(name);
    struct topic *topic;
    MAP_FIND(by_folded_name, cluster->topics_by_folded_name, folded, topic);
    bytes_free(folded);
    return topic;
}

struct topic *registry_add(struct cluster *cluster, struct uuid id,
                           const struct topic_record *record)
{
    struct topic *topic = xcalloc(1, sizeof *topic);
    topic->cluster = cluster;
    topic->name = bytes_dup(record->name);
    topic->id = id;
    topic->replication_factor = record->replication_factor;
    MAP_ADD(by_name, cluster->topics, topic->name, topic);
    topic->folded_name = fold_name(topic->name);
    MAP_ADD(by_folded_name, cluster->topics_by_folded_name, topic->folded_name, topic);
    HASH_ADD(by_id, cluster->topics_by_id, id, sizeof id, topic);

    enum coordinator_kind kind;
    topic->is_internal = cluster_is_internal_name(topic->name, &kind);
    if (topic->is_internal)
        cluster->internal_topics[kind] = topic;
    return topic;
}

void registry_remove(struct topic *topic)
{
    struct cluster *cluster = topic->cluster;
    HASH_DELETE(by_name, cluster->topics, topic);
    HASH_DELETE(by_folded_name, cluster->topics_by_folded_name, topic);
    HASH_DELETE(by_id, cluster->topics_by_id, topic);
    for (int kind = 0; kind < COORDINATOR_KINDS; kind++)
        if (cluster->internal_topics[kind] == topic)
            cluster->internal_topics[kind] = NULL;
    cluster->partition_count -= topic->partition_count;
    cluster->topics_version++;
}
