#include "broker/control/cluster_json.h"

#include <stdlib.h>

#include "broker/api/call.h"
#include "broker/cluster/contents.h"
#include "broker/cluster/replicas.h"
#include "protocol/codec/json.h"

const char *node_state_name(const struct node *node)
{
    if (!node->is_up)
        return "down";
    if (!node->is_lagging)
        return "up";
    return timer_is_running(&node->lag_timer) ? "lagging" : "out_of_sync";
}

struct node_counts {
    int32_t leads;
    int32_t replicas;
    int32_t in_sync;
};

static void count_replicas(const struct topic *topic, struct node_counts *counts)
{
    FOR_EACH_PARTITION (partition, topic) {
        if (partition->leader != NO_NODE)
            counts[partition->leader - 1].leads++;
        FOR_EACH (id, partition->replicas)
            counts[*id - 1].replicas++;
        FOR_EACH (id, partition->in_sync)
            counts[*id - 1].in_sync++;
    }
}

json_t *nodes_to_json(const struct broker *broker)
{
    const struct cluster *cluster = broker->cluster;
    struct node_counts *counts = xcalloc(cluster->node_count, sizeof *counts);
    FOR_EACH_TOPIC (topic, cluster)
        if (!topic->is_internal)
            count_replicas(topic, counts);

    json_t *nodes = json_array();
    struct network *network = broker->host.network;
    for (int32_t i = 0; i < cluster->node_count; i++) {
        struct node_address address = network->address_of(network, &(struct endpoint){0}, i + 1);
        json_array_append_new(
            nodes, json_pack("{si si ss si si si}", "id", i + 1, "port", address.port, "state",
                             node_state_name(&cluster->nodes[i]), "leads", counts[i].leads,
                             "replicas", counts[i].replicas, "in_sync", counts[i].in_sync));
    }
    free(counts);
    return nodes;
}

static json_t *node_to_json(int32_t id)
{
    return id != NO_NODE ? json_integer(id) : json_null();
}

static json_t *ids_to_json(struct int32_array ids)
{
    json_t *list = json_array();
    FOR_EACH (id, ids)
        json_array_append_new(list, json_integer(*id));
    return list;
}

static json_t *partition_to_json(const struct partition *partition)
{
    json_t *ends = json_array();
    FOR_EACH (id, partition->replicas)
        json_array_append_new(ends, json_integer(partition_replica_end(partition, *id)));
    return json_pack(
        "{si so si so so so sI sI sI sI sI}", "partition", partition->index, "leader",
        node_to_json(partition->leader), "leader_epoch", partition->leader_epoch, "replicas",
        ids_to_json(partition->replicas), "in_sync", ids_to_json(partition->in_sync),
        "replica_end_offsets", ends, "start_offset", (json_int_t)partition->log_start_offset,
        "last_stable_offset", (json_int_t)partition_last_stable_offset(partition), "high_watermark",
        (json_int_t)partition->high_watermark, "end_offset", (json_int_t)partition->log_end_offset,
        "bytes", (json_int_t)partition_size_bytes(partition));
}

json_t *topic_to_json(const struct topic *topic)
{
    json_t *settings = json_object();
    FOR_EACH (override, topic->overrides)
        json_object_set_new(settings, override->name.data, bytes_to_json(override->value));
    json_t *partitions = json_array();
    FOR_EACH_PARTITION (partition, topic)
        json_array_append_new(partitions, partition_to_json(partition));
    return json_pack("{so ss sb so so}", "name", bytes_to_json(topic->name), "id",
                     uuid_format(topic->id).text, "internal", topic->is_internal, "settings",
                     settings, "partitions", partitions);
}

static json_t *list_in(json_t *object, const char *name)
{
    if (json_object_get(object, name) == NULL)
        json_object_set_new(object, name, json_array());
    return json_object_get(object, name);
}

void election_into_json(const struct election *election, json_t *object)
{
    json_t *moved = list_in(object, "moved");
    json_t *discarded = list_in(object, "discarded");
    FOR_EACH (change, election->changes) {
        const struct partition *partition = change->partition;
        const char *topic = partition->topic->name.data;
        json_array_append_new(moved,
                              json_pack("{ss si so so si sb sb}", "topic", topic, "partition",
                                        partition->index, "from", node_to_json(change->from), "to",
                                        node_to_json(change->to), "leader_epoch",
                                        partition->leader_epoch, "unclean", change->is_unclean,
                                        "internal", partition->topic->is_internal));
        if (change->discarded_from < change->discarded_end)
            json_array_append_new(
                discarded, json_pack("{ss si sI sI}", "topic", topic, "partition", partition->index,
                                     "first_offset", (json_int_t)change->discarded_from,
                                     "last_offset", (json_int_t)change->discarded_end - 1));
    }
}
