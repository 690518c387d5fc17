/* A partition's leader epochs, and the offset at which each began. They are kept in the journal. */
#pragma once

#include "broker/cluster/partition.h"

struct epoch_end {
    int32_t epoch;
    int64_t end_offset;
};

/* The latest epoch that is not after the one asked about, and where it ends. Both are -1 for an
 * epoch that has not come. */
struct epoch_end partition_epoch_end(const struct partition *partition, int32_t epoch);
int32_t partition_epoch_at(const struct partition *partition, int64_t offset);
/* Where the present leader took over. */
int64_t partition_epoch_start(const struct partition *partition);

/* The rest is for this folder. */

extern const struct record_type epochs_record_type;

/* Stages the next epoch, which `leader` begins at `start_offset`. */
void epochs_stage_next(const struct partition *partition, int32_t leader, int64_t start_offset);
/* Both do nothing for a partition that is still in its first epoch. */
void epochs_stage_again(const struct partition *partition);
void epochs_stage_removal(const struct partition *partition);
