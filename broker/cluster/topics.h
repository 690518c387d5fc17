/* The topic registry. Callers validate names and settings; every change here is journalled. */
#pragma once

#include "broker/base/store.h"
#include "broker/base/topic_config.h"
#include "broker/cluster/partition.h"
#include "protocol/support/map.h"
#include "protocol/support/problem.h"

struct cluster;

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

/* Partitions to add. */
struct placement {
    int32_t partition_count;
    int32_t replication_factor;
    /* NULL to spread them over the nodes. Otherwise replication_factor distinct, existing node ids
     * for each partition in turn. */
    const int32_t *replicas;
};

/* Whether the nodes and max.partitions allow it: NONE, INVALID_REPLICATION_FACTOR or
 * POLICY_VIOLATION, with the reason. Both counts must be positive. */
enum kafka_error cluster_check_placement(const struct cluster *cluster,
                                         const struct placement *placement,
                                         struct problem *problem);

/* Each of these commits the store, and gives NULL or false, with nothing changed, if the disk is
 * full. A placement must have passed the check above, and a new name must be free. */
struct topic *cluster_create_topic(struct cluster *cluster, struct bytes name,
                                   const struct placement *placement,
                                   struct topic_record_override_array overrides);
bool topic_grow(struct topic *topic, const struct placement *placement);
/* Replaces all the overrides. The new ones may borrow from the old. */
bool topic_set_overrides(struct topic *topic, struct topic_record_override_array overrides);
bool topic_delete(struct topic *topic);
/* Deletes every record below the high watermarks, and makes those the cleared offsets. False if the
 * disk is full, when some of the records may have gone. */
[[nodiscard]] bool topic_clear(struct topic *topic);

/* After the broker's settings have changed. */
void cluster_reload_configs(struct cluster *cluster);

/* The rest is for this folder. */

extern const struct record_type topic_record_type;

void topic_unregister(struct topic *topic);
void topic_free(struct topic *topic);
/* Appends the placement's node ids to `assignment`, which holds the topic's earlier ones,
 * `row_size` to a partition. A topic from a run with more nodes has room to spare, which repeats
 * fill. */
void placement_assign(const struct cluster *cluster, const struct placement *placement,
                      int32_t row_size, struct arena *arena, struct int8_array *assignment);
