#include "broker/cluster/cluster.h"

#include <stdlib.h>

#include "broker/cluster/contents.h"
#include "broker/cluster/elections.h"
#include "broker/cluster/epochs.h"
#include "broker/cluster/upkeep.h"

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
    cluster->logs = contents_new_logs(env, data_dir, executor);
    cluster->producer_quota.limit = env->settings->max_producers;
    cluster->node_count = env->settings->nodes;
    cluster->is_trivial = cluster->node_count == 1;
    cluster->nodes = xcalloc(cluster->node_count, sizeof *cluster->nodes);
    for (int32_t i = 0; i < cluster->node_count; i++)
        cluster->nodes[i] = (struct node){.id = i + 1, .is_up = true, .cluster = cluster};

    store_register(env->store, &cluster_record_type, cluster);
    store_register(env->store, &topic_record_type, cluster);
    store_register(env->store, &epochs_record_type, cluster);
    return cluster;
}

static bool record_id(struct cluster *cluster)
{
    struct cluster_record record = {
        .cluster_id = uuid_is_zero(cluster->id) ? random_uuid(cluster->env->random) : cluster->id};
    store_stage(cluster->env->store, &cluster_record_type, &(struct cluster_key){0}, &record);
    return cluster_commit(cluster, false);
}

static bool recover_logs(struct cluster *cluster, struct problem *problem)
{
    if (!logs_recover(cluster->logs, problem))
        return false;
    FOR_EACH_TOPIC (topic, cluster)
        FOR_EACH_PARTITION (partition, topic)
            if (!partition_recover(partition, problem))
                return false;
    logs_delete_unopened(cluster->logs);
    return true;
}

static bool elect_missing_leaders(struct cluster *cluster)
{
    struct arena arena = {0};
    struct election election = {cluster, &arena};
    if (cluster->is_started)
        election_add_leaderless(&election, AS_IT_STANDS);
    else
        election_add_recovered(&election);
    bool is_held = election_hold(&election);
    arena_free(&arena);
    return is_held;
}

bool cluster_start(struct cluster *cluster, struct problem *problem)
{
    cluster_reload_configs(cluster);
    if (!recover_logs(cluster, problem))
        return false;
    if (!(cluster->id_is_recorded || record_id(cluster)) || !elect_missing_leaders(cluster))
        return problem_set(problem, "the data directory's disk is full; free some space");
    upkeep_arm(cluster);
    cluster->is_started = true;
    return true;
}

bool cluster_flush(struct cluster *cluster)
{
    bool elects = cluster->settings_allow_election && elect_missing_leaders(cluster);
    if (elects)
        cluster->settings_allow_election = false;
    upkeep_arm(cluster);
    logs_flush(cluster->logs);
    return waiters_wake(cluster) || elects;
}

void cluster_free(struct cluster *cluster)
{
    logs_free(cluster->logs);
    upkeep_stop(cluster);
    while (cluster->topics != NULL) {
        struct topic *topic = cluster->topics;
        registry_remove(topic);
        topic_free(topic);
    }
    waiters_wake(cluster);
    for (int32_t i = 0; i < cluster->node_count; i++)
        timer_stop(cluster->env->clock, &cluster->nodes[i].lag_timer);
    free(cluster->nodes);
    free(cluster);
}
