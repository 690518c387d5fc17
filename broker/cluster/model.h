/* The modelled cluster: its id, its nodes, and who listens to it. Other folders read the structs of
 * this one, and change them only through its functions. */
#pragma once

#include "broker/base/env.h"
#include "broker/base/time_skips.h"
#include "broker/cluster/producers.h"

struct topic;

struct node {
    int32_t id;
    bool is_up;
    bool is_lagging;        /* It copies nothing from the leaders. */
    struct timer lag_timer; /* Runs while a lagging node still counts as in sync. */
    struct cluster *cluster;
};

enum coordinator_kind {
    GROUP_COORDINATOR,
    TRANSACTION_COORDINATOR,
    COORDINATOR_KINDS
};

enum node_event {
    NODE_STOPPED, /* Stop listening, and close its connections once their replies have left. */
    NODE_CRASHED, /* Stop listening, and drop its connections with nothing more sent. */
    NODE_STARTED,
};

/* Embed it, set the calls you want, and zero the rest. None is called during recovery. */
struct cluster_listener {
    /* Before a deletion: store_stage() what must go with the topic, and change nothing. */
    void (*stage_topic_deletion)(struct cluster_listener *listener, struct topic *topic);

    /* Ask cluster_coordinator_moved() about each id, during the call. */
    void (*coordinators_moved)(struct cluster_listener *listener, enum coordinator_kind kind);
    void (*node_changed)(struct cluster_listener *listener, int32_t node_id, enum node_event event);

    struct cluster_listener *prev, *next;
};

struct cluster {
    const struct env *env;
    struct data_dir *data_dir; /* NULL under --memory. */
    /* Set it before cluster_start() to keep an id across a reset. A recorded one wins. */
    struct uuid id;
    bool id_is_recorded;
    bool is_started;

    struct node *nodes; /* Node 1 comes first. */
    int32_t node_count;
    /* One node that has never been down: it coordinates everything, and nothing need be hashed. */
    bool is_trivial;
    bool settings_allow_election; /* An offline partition may now elect a leader uncleanly. */
    uint64_t in_sync_shrinks;

    struct topic *topics; /* By name, oldest first: see FOR_EACH_TOPIC. */
    struct topic *topics_by_id;
    struct topic *topics_by_folded_name;
    struct topic *internal_topics[COORDINATOR_KINDS]; /* NULL until first needed. */
    int32_t partition_count;
    uint64_t topics_version;   /* Rises whenever a topic is created, grown or deleted. */
    uint64_t journal_position; /* Of the latest change to a topic, a leader or a log's bounds. */

    struct logs *logs;
    struct contents *contents; /* Of each partition that has any. */
    struct producer_quota producer_quota;
    struct timer retention_timer;
    struct timer cleaner_timer;

    struct partition
        *changed_partitions; /* Those whose waiters and watchers the next flush looks at. */
    struct write_waiter *failed_writes;
    struct cluster_listener *listeners;
};

void cluster_listen(struct cluster *cluster, struct cluster_listener *listener);
void cluster_unlisten(struct cluster *cluster, struct cluster_listener *listener);

static inline bool cluster_node_is_up(const struct cluster *cluster, int32_t node_id)
{
    return node_id >= 1 && node_id <= cluster->node_count && cluster->nodes[node_id - 1].is_up;
}

int32_t cluster_nodes_up(const struct cluster *cluster);

/* The rest is for this folder. */

/* store_commit() or store_commit_freeing(), and replies about partitions wait for it. */
[[nodiscard]] bool cluster_commit(struct cluster *cluster, bool frees);

#define CLUSTER_NOTIFY(cluster, event, ...)                                                        \
    for (struct cluster_listener *each_ = (cluster)->listeners; each_ != NULL;                     \
         each_ = each_->next)                                                                      \
        if (each_->event != NULL)                                                                  \
    each_->event(each_, __VA_ARGS__)

enum {
    CLUSTER_RECORD = FIRST_CLUSTER_RECORD,
    TOPIC_RECORD,
    LEADERSHIP_RECORD,
};
