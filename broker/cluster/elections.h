/* Changing leaders. A leader that is behind makes the log end where its own copy does. */
#pragma once

#include "broker/cluster/partition.h"

struct leader_change {
    struct partition *partition;
    int32_t from; /* Either may be NO_NODE. */
    int32_t to;
    bool is_unclean;
    /* The offsets that went; equal if none did. */
    int64_t discarded_from;
    int64_t discarded_end;
};

DECLARE_ARRAY(leader_change_array, struct leader_change);

/* Set the first two members and zero the rest; add each partition at most once; then hold it. */
struct election {
    struct cluster *cluster;
    struct arena *arena;
    struct leader_change_array changes;
};

enum takeover {
    AS_IT_STANDS,
    AFTER_CATCHING_UP, /* The old leader hands over what the new one lacks. */
};

/* Stages the change in the store. `leader` is a replica on a node that is up, or NO_NODE. */
void election_add(struct election *election, struct partition *partition, int32_t leader,
                  enum takeover takeover);
/* Commits and carries out the changes. Returns false, with nothing changed, if the disk is full. */
[[nodiscard]] bool election_hold(struct election *election);

/* Whether the node is up, and holds all of the partition that consumers may have seen. */
bool partition_may_elect(const struct partition *partition, int32_t node_id);
/* The first replica that may be elected; failing that, if `allows_unclean`, the first that is up;
 * or NO_NODE. */
int32_t partition_choose_leader(const struct partition *partition, bool allows_unclean);

/* The rest is for this folder. */

/* Adds each partition whose leader is down or missing, if that would change anything. */
void election_add_leaderless(struct election *election, enum takeover takeover);
/* At start: a partition that was left offline, or led by a node that this run lacks, goes whole to
 * its preferred leader. One whose log ends before its epoch began gets a new epoch. */
void election_add_recovered(struct election *election);
