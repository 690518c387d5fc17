/* The topics that exist, and finding them. */
#pragma once

#include "broker/base/topic_config.h"
#include "broker/cluster/model.h"
#include "broker/cluster/records.msg.h"

struct topic {
    struct bytes name; /* With a NUL after its end. */
    struct uuid id;
    bool is_internal;
    int32_t partition_count;
    struct partition **partitions; /* A partition keeps its address until the topic is deleted. */
    struct topic_record_override_array overrides;
    struct topic_config config; /* The broker's defaults, then the overrides. */
    int32_t replication_factor;
    struct int8_array assignment; /* As recorded, so it may name nodes that this run lacks. */
    void *recorded;               /* Holds the overrides and the assignment. */
    struct cluster *cluster;
    struct bytes folded_name; /* With "_" for each ".". */
    UT_hash_handle by_name, by_id, by_folded_name;
};

/* Oldest first. The body must not delete the topic. */
#define FOR_EACH_TOPIC(each, cluster)                                                              \
    for (struct topic *each = (cluster)->topics; each != NULL; each = each->by_name.next)

#define FOR_EACH_PARTITION(each, topic)                                                            \
    for (struct partition **at_ = (topic)->partitions, *each;                                      \
         at_ < (topic)->partitions + (topic)->partition_count && (each = *at_, true); at_++)

/* All five give NULL if there is none. `topic` may be NULL. */
struct topic *cluster_find_topic(const struct cluster *cluster, struct bytes name);
struct topic *cluster_find_topic_by_id(const struct cluster *cluster, struct uuid id);
/* Kafka refuses two names that are the same once each "." is read as "_". */
struct topic *cluster_find_lookalike_topic(const struct cluster *cluster, struct bytes name);
static inline struct partition *topic_partition(const struct topic *topic, int32_t index)
{
    bool exists = topic != NULL && index >= 0 && index < topic->partition_count;
    return exists ? topic->partitions[index] : NULL;
}

static inline struct partition *cluster_find_partition(const struct cluster *cluster,
                                                       struct bytes topic, int32_t index)
{
    return topic_partition(cluster_find_topic(cluster, topic), index);
}

/* __consumer_offsets and __transaction_state. */
extern const struct bytes cluster_internal_names[COORDINATOR_KINDS];
/* Whether the name is one of those two, and which. */
bool cluster_is_internal_name(struct bytes name, enum coordinator_kind *kind);

/* The rest is for this folder. */

/* Without partitions. */
struct topic *registry_add(struct cluster *cluster, struct uuid id,
                           const struct topic_record *record);
void registry_remove(struct topic *topic);
