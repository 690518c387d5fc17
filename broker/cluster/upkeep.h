/* What happens to records as they age: retention, compaction, and forgetting idle producers. */
#pragma once

#include "broker/cluster/cluster.h"

/* After a skip of time. If that aged the records, retention runs, and compaction starts. */
void cluster_end_skip(struct cluster *cluster, bool aged_records);

/* The rest is for this folder. */

/* Starts the timers. They run only while some partition has been written to. */
void upkeep_start(struct cluster *cluster);
void upkeep_stop(struct cluster *cluster);
