#include "broker/cluster/model.h"

bool cluster_commit(struct cluster *cluster, bool frees)
{
    if (!(frees || !cluster->is_started ? store_commit_freeing : store_commit)(cluster->env->store))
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
