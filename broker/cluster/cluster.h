/* Starting the cluster, ending each of its turns, and freeing it. */
#pragma once

#include "broker/cluster/topics.h"
#include "broker/cluster/waiters.h"
#include "storage/executor.h"

struct cluster *cluster_new(const struct env *env, struct data_dir *data_dir,
                            struct executor *executor);
/* Opens the record logs of the topics that store_recover() found. */
[[nodiscard]] bool cluster_start(struct cluster *cluster, struct problem *problem);
/* Ends a turn of the loop: starts syncs, and wakes waiters. Returns whether it woke any. */
bool cluster_flush(struct cluster *cluster);
void cluster_free(struct cluster *cluster);
