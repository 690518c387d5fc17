#include "broker/api/admin/new_topic.h"

#include "broker/base/topic_name.h"

bool new_topic_check_name(const struct cluster *cluster, struct bytes name, struct verdict *verdict)
{
    struct problem problem;
    if (bytes_equal(name, BYTES("__cluster_metadata")))
        return verdict_refuse(verdict, KAFKA_INVALID_REQUEST,
                              "Creation of internal topic __cluster_metadata is prohibited.");
    if (!verdict_require(verdict, topic_name_check(name, &problem), KAFKA_INVALID_TOPIC_EXCEPTION,
                         &problem))
        return false;
    if (cluster_find_topic(cluster, name) != NULL)
        return verdict_refuse(verdict, KAFKA_TOPIC_ALREADY_EXISTS, "Topic '%.*s' already exists.",
                              BYTES_ARGS(name));
    const struct topic *twin = cluster_find_lookalike_topic(cluster, name);
    if (HASH_CNT(by_name, cluster->topics) >= (unsigned)cluster->env->settings->max_topics)
        return verdict_refuse(verdict, KAFKA_POLICY_VIOLATION,
                              "There are %d topics, which is max.topics.",
                              cluster->env->settings->max_topics);
    return twin == NULL || verdict_refuse(verdict, KAFKA_INVALID_TOPIC_EXCEPTION,
                                          "Topic '%.*s' collides with existing topic: %s",
                                          BYTES_ARGS(name), twin->name.data);
}

bool new_topic_place(const struct cluster *cluster, struct placement *placement,
                     struct verdict *verdict)
{
    struct problem problem;
    if (placement->replication_factor == -1)
        placement->replication_factor = cluster->env->settings->default_replication_factor;
    if (placement->partition_count == -1)
        placement->partition_count = cluster->env->settings->num_partitions;
    if (placement->replication_factor < 1)
        return verdict_refuse(
            verdict, KAFKA_INVALID_REPLICATION_FACTOR,
            "Replication factor must be larger than 0, or -1 to use the default value.");
    if (placement->partition_count < 1)
        return verdict_refuse(verdict, KAFKA_INVALID_PARTITIONS,
                              "Number of partitions was set to an invalid non-positive value.");
    enum kafka_error error = cluster_check_placement(cluster, placement, &problem);
    return verdict_require(verdict, error == KAFKA_NONE, error, &problem);
}

bool new_topic_check_replicas(const struct cluster *cluster, int32_t partition,
                              struct int32_array replicas, int32_t factor, struct verdict *verdict)
{
    const enum kafka_error error = KAFKA_INVALID_REPLICA_ASSIGNMENT;
    uint64_t listed = 0; /* A bit for each node. */
    bool any_is_up = false;
    if (replicas.count == 0)
        return verdict_refuse(verdict, error,
                              "The manual partition assignment includes an empty replica list.");
    FOR_EACH (node, replicas) {
        if (*node < 1 || *node > cluster->node_count)
            return verdict_refuse(
                verdict, error,
                "The manual partition assignment includes broker %d, but no such broker "
                "is registered.",
                *node);
        if ((listed >> (*node - 1) & 1) != 0)
            return verdict_refuse(
                verdict, error,
                "The manual partition assignment includes the broker %d more than once.", *node);
        listed |= UINT64_C(1) << (*node - 1);
        any_is_up |= cluster_node_is_up(cluster, *node);
    }
    if (factor != 0 && replicas.count != factor)
        return verdict_refuse(
            verdict, error,
            "The manual partition assignment includes a partition with %d replica(s), but "
            "this is not consistent with previous partitions, which have %d replica(s).",
            replicas.count, factor);
    return any_is_up ||
           verdict_refuse(verdict, error,
                          "All brokers specified in the manual partition assignment for "
                          "partition %d are fenced or in controlled shutdown.",
                          partition);
}

struct topic *new_topic_create(struct cluster *cluster, struct bytes name,
                               struct placement placement, struct verdict *verdict)
{
    if (!new_topic_check_name(cluster, name, verdict) ||
        !new_topic_place(cluster, &placement, verdict))
        return NULL;
    struct topic *topic =
        cluster_create_topic(cluster, name, &placement, (struct topic_record_override_array){0});
    verdict_require_stored(verdict, topic != NULL);
    return topic;
}

static bool create_listed(struct cluster *cluster, struct topic_option option, struct arena *arena,
                          struct problem *problem)
{
    struct verdict verdict = {arena};
    const struct topic *topic = cluster_find_topic(cluster, option.name);
    if (topic == NULL)
        topic = new_topic_create(cluster, option.name,
                                 (struct placement){option.partitions, option.replicas}, &verdict);
    if (topic == NULL)
        return problem_set(problem, "cannot create the topic %s: %s", option.name.data,
                           verdict.message.data);
    if (option.partitions != -1 && option.partitions != topic->partition_count)
        log_warning(cluster->env->logger, "topic %s already exists, and keeps its %d partition(s)",
                    option.name.data, topic->partition_count);
    return true;
}

bool new_topic_create_listed(struct cluster *cluster, struct problem *problem)
{
    struct arena arena = {0};
    struct topic_option_array listed = {0};
    bool succeeded = topic_options_parse(cluster->env->settings->topics, &arena, &listed, problem);
    FOR_EACH (option, listed)
        succeeded = succeeded && create_listed(cluster, *option, &arena, problem);
    arena_free(&arena);
    return succeeded;
}
