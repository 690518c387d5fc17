#include "broker/cluster/cluster.h"

#include <stdlib.h>

#include "broker/cluster/epochs.h"
#include "broker/cluster/waiters.h"

static void apply_cluster(void *owner, const void *key, const void *value)
{
    struct cluster *cluster = owner;
    const struct cluster_record *record = value;
    if (record == NULL)
        return;
    cluster->id = record->cluster_id;
    cluster->id_is_recorded = true;
}

static const struct record_type cluster_record_type = {
    CLUSTER_RECORD, "cluster", &cluster_key_schema, &cluster_record_schema, apply_cluster};

struct cluster *cluster_new(const struct env *env, struct data_dir *data_dir,
                            struct executor *executor)
{
    struct cluster *cluster = xcalloc(1, sizeof *cluster);
    cluster->env = env;
    cluster->data_dir = data_dir;
    cluster->node_count = env->settings->nodes;
    cluster->is_trivial = cluster->node_count == 1;
    cluster->nodes = xcalloc(cluster->node_count, sizeof *cluster->nodes);
    for (int32_t i = 0; i < cluster->node_count; i++)
        cluster->nodes[i] = (struct node){.id = i + 1, .is_up = true, .cluster = cluster};

    store_register(env->store, &cluster_record_type, cluster);
    store_register(env->store, &topic_record_type, cluster);
    store_register(env->store, &leadership_record_type, cluster);
    return cluster;
}

static bool record_id(struct cluster *cluster)
{
    struct cluster_record record = {
        .cluster_id = uuid_is_zero(cluster->id) ? random_uuid(cluster->env->random) : cluster->id};
    store_stage(cluster->env->store, &cluster_record_type, &(struct cluster_key){0}, &record);
    return cluster_commit(cluster);
}

bool cluster_start(struct cluster *cluster, struct problem *problem)
{
    if (!cluster->id_is_recorded && !record_id(cluster))
        return problem_set(problem, "the data directory's disk is full; free some space");
    cluster_reload_configs(cluster);
    cluster->is_started = true;
    return true;
}

bool cluster_flush(struct cluster *cluster)
{
    return waiters_wake(cluster);
}

void cluster_free(struct cluster *cluster)
{
    while (cluster->topics != NULL) {
        struct topic *topic = cluster->topics;
        topic_unregister(topic);
        topic_free(topic);
    }
    waiters_wake(cluster);
    for (int32_t i = 0; i < cluster->node_count; i++)
        timer_stop(cluster->env->clock, &cluster->nodes[i].lag_timer);
    free(cluster->nodes);
    free(cluster);
}

bool cluster_commit(struct cluster *cluster)
{
    if (!store_commit(cluster->env->store))
        return false;
    cluster->journal_position = store_position(cluster->env->store);
    return true;
}

void cluster_listen(struct cluster *cluster, struct cluster_listener *listener)
{
    DL_APPEND(cluster->listeners, listener);
}

void cluster_unlisten(struct cluster *cluster, struct cluster_listener *listener)
{
    DL_DELETE(cluster->listeners, listener);
}

int32_t cluster_nodes_up(const struct cluster *cluster)
{
    int32_t count = 0;
    for (int32_t i = 0; i < cluster->node_count; i++)
        count += cluster->nodes[i].is_up;
    return count;
}
