#include "broker/cluster/placement.h"

enum kafka_error cluster_check_placement(const struct cluster *cluster,
                                         const struct placement *placement, struct problem *problem)
{
    int32_t factor = placement->replication_factor;
    if (factor > cluster->node_count) {
        problem_set(problem,
                    "Unable to replicate the partition %d time(s): The target replication factor "
                    "of %d cannot be reached because only %d broker(s) are registered. Start "
                    "muster with --nodes %d.",
                    factor, factor, cluster->node_count, factor);
        return KAFKA_INVALID_REPLICATION_FACTOR;
    }
    int32_t limit = cluster->env->settings->max_partitions;
    if (placement->partition_count > limit - cluster->partition_count) {
        problem_set(problem, "%d more partition(s) would exceed max.partitions, which is %d.",
                    placement->partition_count, limit);
        return KAFKA_POLICY_VIOLATION;
    }
    return KAFKA_NONE;
}

/* Counting from 0. Each topic starts one node further on than the one before it. */
static int32_t first_node(const struct cluster *cluster, struct int8_array assignment)
{
    if (assignment.count > 0)
        return assignment.items[0] - 1;
    int32_t topics = (int32_t)HASH_CNT(by_name, cluster->topics);
    for (int kind = 0; kind < COORDINATOR_KINDS; kind++)
        topics -= cluster->internal_topics[kind] != NULL;
    return topics % cluster->node_count;
}

/* Consecutive nodes from `start`, those that are up first. */
static void add_replicas(const struct cluster *cluster, int32_t start, int32_t wanted,
                         struct arena *arena, struct int8_array *assignment)
{
    for (int32_t step = 0; wanted > 0; step++) {
        const struct node *node = &cluster->nodes[(start + step) % cluster->node_count];
        if (node->is_up == (step < cluster->node_count)) {
            int8_array_add(arena, assignment, (int8_t)node->id);
            wanted--;
        }
    }
}

void placement_assign(const struct cluster *cluster, const struct placement *placement,
                      int32_t row_size, struct arena *arena, struct int8_array *assignment)
{
    int32_t factor = placement->replication_factor;
    int32_t start = first_node(cluster, *assignment) + assignment->count / row_size;
    ARRAY_RESERVE(arena, assignment, placement->partition_count * row_size);
    for (int32_t i = 0; i < placement->partition_count; i++) {
        if (placement->replicas == NULL)
            add_replicas(cluster, start + i, factor, arena, assignment);
        for (int32_t at = 0; placement->replicas != NULL && at < factor; at++)
            int8_array_add(arena, assignment, (int8_t)placement->replicas[i * factor + at]);
        for (int32_t at = factor; at < row_size; at++)
            int8_array_add(arena, assignment, assignment->items[assignment->count - 1]);
    }
}
