#include "broker/cluster/nodes.h"

#include <stdio.h>

#include "broker/cluster/coordinators.h"
#include "broker/cluster/replicas.h"

static void review_all_replicas(struct cluster *cluster)
{
    FOR_EACH_TOPIC (topic, cluster)
        FOR_EACH_PARTITION (partition, topic)
            partition_review_replicas(partition);
}

static void end_lag(struct node *node)
{
    node->is_lagging = false;
    timer_stop(node->cluster->env->clock, &node->lag_timer);
}

static void log_change(const struct node *node, enum node_event event,
                       const struct election *election)
{
    static const char *const verbs[] = {
        [NODE_STOPPED] = "stopped", [NODE_CRASHED] = "crashed", [NODE_STARTED] = "started"};
    int32_t offline = 0;
    FOR_EACH (change, election->changes)
        offline += change->to == NO_NODE;
    log_info(node->cluster->env->logger,
             "node %d %s: %d partition(s) have a new leader, %d went offline", node->id,
             verbs[event], election->changes.count - offline, offline);
}

static bool change_node(struct node *node, enum node_event event, struct election *election)
{
    struct cluster *cluster = node->cluster;
    bool is_up = event == NODE_STARTED;
    if (node->is_up == is_up)
        return true;
    /* Coordinators move with the partitions of these. */
    for (int kind = 0; kind < COORDINATOR_KINDS; kind++)
        if (cluster_require_internal_topic(cluster, kind) == NULL)
            return false;

    node->is_up = is_up;
    election_add_leaderless(election, event == NODE_STOPPED ? AFTER_CATCHING_UP : AS_IT_STANDS);
    if (!election_hold(election)) {
        node->is_up = !is_up;
        return false;
    }
    end_lag(node);
    review_all_replicas(cluster);
    log_change(node, event, election);
    /* A node that stops answers its producers before it hangs up. */
    if (event == NODE_STOPPED)
        waiters_wake(cluster);
    CLUSTER_NOTIFY(cluster, node_changed, node->id, event);
    return true;
}

bool node_stop(struct node *node, struct election *election)
{
    return change_node(node, NODE_STOPPED, election);
}

bool node_crash(struct node *node, struct election *election)
{
    return change_node(node, NODE_CRASHED, election);
}

bool node_start(struct node *node, struct election *election)
{
    return change_node(node, NODE_STARTED, election);
}

static void fall_out_of_sync(struct timer *timer)
{
    struct node *node = CONTAINER_OF(timer, struct node, lag_timer);
    const struct env *env = node->cluster->env;
    review_all_replicas(node->cluster);
    log_info(env->logger,
             "node %d left the in-sync sets, after lagging for replica.lag.time.max.ms", node->id);
    char id[16];
    snprintf(id, sizeof id, "%d", node->id);
    skip_report_add(node->cluster->env, "replica_lag", NULL_BYTES, bytes_of(id));
}

void node_lag(struct node *node)
{
    const struct env *env = node->cluster->env;
    if (node->is_lagging)
        return;
    node->is_lagging = true;
    node->lag_timer.fire = fall_out_of_sync;
    timer_start(env->clock, &node->lag_timer, STATE_TIME, env->settings->replica_lag_time_max_ms);
    review_all_replicas(node->cluster);
    log_info(env->logger, "node %d is lagging", node->id);
}

void node_catch_up(struct node *node)
{
    if (!node->is_lagging)
        return;
    end_lag(node);
    review_all_replicas(node->cluster);
    log_info(node->cluster->env->logger, "node %d caught up", node->id);
}
