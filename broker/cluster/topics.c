#include "broker/cluster/topics.h"

#include <stdlib.h>

#include "broker/cluster/compaction.h"
#include "broker/cluster/epochs.h"
#include "broker/cluster/replicas.h"

void topic_free(struct topic *topic)
{
    FOR_EACH_PARTITION (partition, topic) {
        partition_dismiss_waiters(partition);
        if (partition->contents != NULL) {
            compaction_abandon(partition->contents);
            contents_free(partition->contents);
        }
        partition_free(partition);
    }
    free(topic->partitions);
    free(topic->recorded);
    bytes_free(topic->folded_name);
    bytes_free(topic->name);
    free(topic);
}

static struct bytes copy_to(char **next, const void *data, size_t size)
{
    struct bytes copy = {*next, size};
    if (size > 0)
        memcpy(*next, data, size);
    (*next)[size] = '\0';
    *next += size + 1;
    return copy;
}

/* The record may borrow from the block that this replaces. */
static void keep_record(struct topic *topic, const struct topic_record *record)
{
    size_t table_size = record->overrides.count * sizeof *record->overrides.items;
    size_t size = table_size + record->replicas.count + 1;
    FOR_EACH (override, record->overrides)
        size += override->name.size + override->value.size + 2;

    struct topic_record_override *table = xmalloc(size);
    char *next = (char *)table + table_size;
    for (int32_t i = 0; i < record->overrides.count; i++) {
        const struct topic_record_override *override = &record->overrides.items[i];
        table[i].name = copy_to(&next, override->name.data, override->name.size);
        table[i].value = copy_to(&next, override->value.data, override->value.size);
    }
    topic->overrides.items = table;
    topic->overrides.count = record->overrides.count;
    topic->assignment.items = (int8_t *)next;
    topic->assignment.count = record->replicas.count;
    copy_to(&next, record->replicas.items, record->replicas.count);
    free(topic->recorded);
    topic->recorded = table;
}

static void add_partitions(struct topic *topic)
{
    int32_t count = topic->assignment.count / topic->replication_factor;
    if (count <= topic->partition_count)
        return;
    topic->partitions = xrealloc(topic->partitions, count * sizeof *topic->partitions);
    for (int32_t i = topic->partition_count; i < count; i++)
        topic->partitions[i] =
            partition_new(topic, i, topic->assignment.items + i * topic->replication_factor);
    topic->cluster->partition_count += count - topic->partition_count;
    topic->cluster->topics_version++;
    topic->partition_count = count;
}

static struct topic_config config_with(const struct topic *topic,
                                       struct topic_record_override_array overrides)
{
    struct topic_config config;
    topic_config_init(&config, topic->cluster->env->settings);
    FOR_EACH (override, overrides)
        topic_config_apply(&config, override->name, override->value);
    return config;
}

static void load_config(struct topic *topic)
{
    topic->config = config_with(topic, topic->overrides);
    if (!topic->cluster->is_started)
        return;
    FOR_EACH_PARTITION (partition, topic) {
        partition_review_replicas(partition);
        if (partition->leader == NO_NODE && topic->config.unclean_leader_election_enable)
            topic->cluster->settings_allow_election = true;
    }
}

void cluster_reload_configs(struct cluster *cluster)
{
    FOR_EACH_TOPIC (topic, cluster)
        load_config(topic);
}

static void apply_topic(void *owner, const void *key, const void *value)
{
    struct cluster *cluster = owner;
    struct uuid id = ((const struct topic_key *)key)->topic_id;
    struct topic *topic = cluster_find_topic_by_id(cluster, id);
    if (value != NULL) {
        if (topic == NULL)
            topic = registry_add(cluster, id, value);
        keep_record(topic, value);
        add_partitions(topic);
        struct int64_array cleared = ((const struct topic_record *)value)->cleared_offsets;
        for (int32_t i = 0; i < MIN(cleared.count, topic->partition_count); i++)
            topic->partitions[i]->cleared_offset = cleared.items[i];
        load_config(topic);
    } else if (topic != NULL) {
        registry_remove(topic);
        /* Otherwise topic_delete() frees it, once it has deleted its logs. */
        if (!cluster->is_started)
            topic_free(topic);
    }
}

const struct record_type topic_record_type = {TOPIC_RECORD, "topic", &topic_key_schema,
                                              &topic_record_schema, apply_topic};

struct topic *cluster_create_topic(struct cluster *cluster, struct bytes name,
                                   const struct placement *placement,
                                   struct topic_record_override_array overrides)
{
    struct store *store = cluster->env->store;
    struct topic_key key = {.topic_id = random_uuid(cluster->env->random)};
    /* A fixed seed repeats the ids of an earlier run. */
    while (cluster_find_topic_by_id(cluster, key.topic_id) != NULL)
        key.topic_id = random_uuid(cluster->env->random);
    struct topic_record record = {
        .name = name, .replication_factor = placement->replication_factor, .overrides = overrides};
    placement_assign(cluster, placement, record.replication_factor, store_arena(store),
                     &record.replicas);
    store_stage(store, &topic_record_type, &key, &record);
    return cluster_commit(cluster, false) ? cluster_find_topic_by_id(cluster, key.topic_id) : NULL;
}

static bool retains_less(const struct topic *topic, struct topic_record_override_array overrides)
{
    const struct topic_config *old = &topic->config, next = config_with(topic, overrides);
    /* Without a sign, the -1 that stands for no limit is the greatest. */
    return (uint64_t)next.retention_ms < (uint64_t)old->retention_ms ||
           (uint64_t)next.retention_bytes < (uint64_t)old->retention_bytes ||
           (next.cleanup_policy & ~old->cleanup_policy & CLEANUP_DELETE);
}

static bool rewrite(struct topic *topic, struct int8_array assignment,
                    struct topic_record_override_array overrides, bool clears)
{
    struct topic_record record = {.name = topic->name,
                                  .replication_factor = topic->replication_factor,
                                  .replicas = assignment,
                                  .overrides = overrides};
    FOR_EACH_PARTITION (partition, topic)
        int64_array_add(store_arena(topic->cluster->env->store), &record.cleared_offsets,
                        clears ? partition->log_start_offset : partition->cleared_offset);
    store_stage(topic->cluster->env->store, &topic_record_type, &(struct topic_key){topic->id},
                &record);
    FOR_EACH_PARTITION (partition, topic)
        epochs_stage_again(partition);
    return cluster_commit(topic->cluster, clears || retains_less(topic, overrides));
}

bool topic_grow(struct topic *topic, const struct placement *placement)
{
    struct placement added = *placement;
    if (added.replicas == NULL)
        added.replication_factor = MIN(topic->replication_factor, topic->cluster->node_count);
    struct int8_array assignment = topic->assignment;
    placement_assign(topic->cluster, &added, topic->replication_factor,
                     store_arena(topic->cluster->env->store), &assignment);
    return rewrite(topic, assignment, topic->overrides, false);
}

bool topic_set_overrides(struct topic *topic, struct topic_record_override_array overrides)
{
    return rewrite(topic, topic->assignment, overrides, false);
}

bool topic_clear(struct topic *topic)
{
    bool has_changed = false;
    FOR_EACH_PARTITION (partition, topic) {
        if (partition_delete_before(partition, partition->high_watermark) != 0)
            return false;
        has_changed |= partition->cleared_offset != partition->log_start_offset;
    }
    return !has_changed || rewrite(topic, topic->assignment, topic->overrides, true);
}

bool topic_delete(struct topic *topic)
{
    struct cluster *cluster = topic->cluster;
    CLUSTER_NOTIFY(cluster, stage_topic_deletion, topic);
    FOR_EACH_PARTITION (partition, topic)
        epochs_stage_removal(partition);
    store_stage(cluster->env->store, &topic_record_type, &(struct topic_key){topic->id}, NULL);
    if (!cluster_commit(cluster, true))
        return false;
    FOR_EACH_PARTITION (partition, topic)
        if (partition->contents != NULL)
            log_delete(partition->contents->log);
    topic_free(topic);
    return true;
}
