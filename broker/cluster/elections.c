#include "broker/cluster/elections.h"

#include <assert.h>
#include <inttypes.h>

#include "broker/cluster/contents.h"
#include "broker/cluster/epochs.h"
#include "broker/cluster/replicas.h"

bool partition_may_elect(const struct partition *partition, int32_t node_id)
{
    return cluster_node_is_up(partition->topic->cluster, node_id) &&
           ((node_bits(partition->in_sync) | partition->eligible) & node_bit(node_id)) != 0;
}

static int32_t first_up_among(const struct partition *partition, uint64_t nodes)
{
    FOR_EACH (id, partition->replicas)
        if ((nodes & node_bit(*id)) && cluster_node_is_up(partition->topic->cluster, *id))
            return *id;
    return NO_NODE;
}

int32_t partition_choose_leader(const struct partition *partition, bool allows_unclean)
{
    int32_t leader = first_up_among(partition, node_bits(partition->in_sync));
    if (leader == NO_NODE)
        leader = first_up_among(partition, partition->eligible);
    if (leader == NO_NODE && allows_unclean)
        leader = first_up_among(partition, UINT64_MAX);
    return leader;
}

void election_add(struct election *election, struct partition *partition, int32_t leader,
                  enum takeover takeover)
{
    assert(leader == NO_NODE || partition_replica_end(partition, leader) >= 0);
    struct leader_change change = {
        .partition = partition,
        .from = partition->leader,
        .to = leader,
        .discarded_from = partition->log_end_offset,
        .discarded_end = partition->log_end_offset,
    };
    if (leader != NO_NODE && takeover == AS_IT_STANDS) {
        change.is_unclean = !partition_may_elect(partition, leader);
        change.discarded_from =
            partition_cut_offset(partition, partition_replica_end(partition, leader));
    }
    epochs_stage_next(partition, leader, change.discarded_from);
    array_add(election->arena, (struct any_array *)&election->changes, sizeof change, &change);
}

void election_add_leaderless(struct election *election, enum takeover takeover)
{
    FOR_EACH_TOPIC (topic, election->cluster) {
        FOR_EACH_PARTITION (partition, topic) {
            if (cluster_node_is_up(election->cluster, partition->leader))
                continue;
            int32_t leader =
                partition_choose_leader(partition, topic->config.unclean_leader_election_enable);
            if (leader != partition->leader)
                election_add(election, partition, leader, takeover);
        }
    }
}

/* Under --no-fsync, a power cut can spare the journal and take the end of a log. */
static void add_recovered(struct election *election, struct partition *partition)
{
    int64_t reached = partition_epoch_start(partition);
    bool has_shrunk = reached > partition->log_end_offset;
    bool has_leader = partition_replica_end(partition, partition->leader) >= 0;
    if (has_shrunk)
        log_warning(election->cluster->env->logger,
                    "offsets %" PRId64 " to at least %" PRId64 " of %s-%d never reached the disk",
                    partition->log_end_offset, reached - 1, partition->topic->name.data,
                    partition->index);
    if (has_shrunk || !has_leader)
        election_add(election, partition,
                     has_leader ? partition->leader : partition->replicas.items[0],
                     AFTER_CATCHING_UP);
}

void election_add_recovered(struct election *election)
{
    FOR_EACH_TOPIC (topic, election->cluster)
        FOR_EACH_PARTITION (partition, topic)
            add_recovered(election, partition);
}

static void discard(struct leader_change *change)
{
    struct partition *partition = change->partition;
    struct logger *logger = partition->topic->cluster->env->logger;
    int error = partition_truncate(partition, change->discarded_from);
    if (error != 0)
        log_error(logger, "cannot truncate %s-%d: %s", partition->topic->name.data,
                  partition->index, strerror(-error));
    change->discarded_from = partition->log_end_offset;
    if (change->discarded_from < change->discarded_end)
        log_warning(logger,
                    "discarded offsets %" PRId64 " to %" PRId64
                    " of %s-%d: node %d became its leader without them",
                    change->discarded_from, change->discarded_end - 1, partition->topic->name.data,
                    partition->index, change->to);
}

static void carry_out(struct leader_change *change)
{
    struct partition *partition = change->partition;
    const struct env *env = partition->topic->cluster->env;
    assert(partition->leader == change->to);
    if (change->discarded_from < partition->log_end_offset)
        discard(change);
    if (change->is_unclean)
        partition->eligible = 0;
    partition_fail_waiters(partition, KAFKA_NOT_LEADER_OR_FOLLOWER);
    partition_review_replicas(partition);
    if (partition->topic->cluster->is_started)
        partition->loaded_ms = env->clock->now_ms + env->settings->coordinator_load_ms;
}

static void announce_moves(const struct election *election, enum coordinator_kind kind)
{
    struct cluster *cluster = election->cluster;
    bool any = false;
    FOR_EACH (change, election->changes)
        if (change->partition->topic == cluster->internal_topics[kind])
            any = change->partition->has_moved = true;
    if (any)
        CLUSTER_NOTIFY(cluster, coordinators_moved, kind);
    FOR_EACH (change, election->changes)
        change->partition->has_moved = false;
}

bool election_hold(struct election *election)
{
    struct cluster *cluster = election->cluster;
    if (election->changes.count == 0)
        return true;
    if (!cluster_commit(cluster, false))
        return false;
    FOR_EACH (change, election->changes)
        carry_out(change);
    if (!cluster->is_started)
        return true;
    cluster->is_trivial = false;
    for (int kind = 0; kind < COORDINATOR_KINDS; kind++)
        announce_moves(election, kind);
    return true;
}
