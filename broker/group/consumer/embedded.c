#include "broker/group/consumer/embedded.h"

static void add_partitions(struct partition_set *set, const struct topic *topic,
                           struct int32_array indexes, struct arena *arena)
{
    FOR_EACH (index, indexes)
        if (topic_partition(topic, *index) != NULL)
            partition_set_add(arena, set, (struct assigned_partition){topic->id, *index});
}

const struct consumer_protocol_subscription *
embedded_read_subscription(const struct cluster *cluster, struct bytes metadata,
                           struct partition_set *owned, struct arena *arena)
{
    const struct consumer_protocol_subscription *subscription = consumer_protocol_decode(
        &consumer_protocol_subscription_schema, metadata, LATEST_CONSUMER_PROTOCOL, arena);

    *owned = (struct partition_set){0};
    if (subscription == NULL)
        return NULL;
    FOR_EACH (named, subscription->owned_partitions)
        add_partitions(owned, cluster_find_topic(cluster, named->topic), named->partitions, arena);
    partition_set_sort(owned);
    return subscription;
}

const struct consumer_protocol_assignment *embedded_read_assignment(const struct cluster *cluster,
                                                                    struct bytes bytes,
                                                                    struct partition_set *assigned,
                                                                    struct arena *arena)
{
    const struct consumer_protocol_assignment *assignment =
        bytes.size == 0 ? &consumer_protocol_assignment_defaults
                        : consumer_protocol_decode(&consumer_protocol_assignment_schema, bytes,
                                                   LATEST_CONSUMER_PROTOCOL, arena);

    *assigned = (struct partition_set){0};
    if (assignment == NULL)
        return NULL;
    FOR_EACH (named, assignment->assigned_partitions)
        add_partitions(assigned, cluster_find_topic(cluster, named->topic), named->partitions,
                       arena);
    partition_set_sort(assigned);
    return assignment;
}

struct bytes embedded_write_assignment(const struct cluster *cluster, struct partition_set set,
                                       struct bytes subscription, struct arena *arena)
{
    struct consumer_protocol_assignment assignment = consumer_protocol_assignment_defaults;
    struct consumer_protocol_assignment_topic named;
    struct uuid id;

    while (partition_set_take_topic(&set, arena, &id, &named.partitions)) {
        const struct topic *topic = cluster_find_topic_by_id(cluster, id);
        if (topic == NULL)
            continue;
        named.topic = topic->name;
        *consumer_protocol_assignment_topic_add(arena, &assignment.assigned_partitions) = named;
    }
    return consumer_protocol_encode(&assignment, subscription, arena);
}
