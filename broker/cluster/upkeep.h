/* What happens to records as they age: retention, compaction, and forgetting idle producers. */
#pragma once

#include "broker/cluster/cluster.h"

/* Call these around clock_skip(). If it aged the records, retention has run by the end, and
 * compaction has started. */
void cluster_begin_skip(struct cluster *cluster, struct skip_report *report);
void cluster_end_skip(struct cluster *cluster, bool aged_records);

/* The rest is for this folder. */

/* Starts the timers. They run only while some partition has been written to. */
void upkeep_start(struct cluster *cluster);
void upkeep_stop(struct cluster *cluster);
