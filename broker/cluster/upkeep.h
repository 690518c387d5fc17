/* What happens to records as they age: retention, compaction, and forgetting idle producers. */
#pragma once

#include "broker/cluster/model.h"

/* After a skip of time. If that aged the records, retention runs, and compaction starts. */
void cluster_end_skip(struct cluster *cluster, bool aged_records);

/* The rest is for this folder. */

/* Call it each turn. The timers run only while some partition has been written to. */
void upkeep_arm(struct cluster *cluster);
void upkeep_stop(struct cluster *cluster);
