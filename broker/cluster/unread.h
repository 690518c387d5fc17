/* How much a consumer has yet to read. */
#pragma once

#include "broker/cluster/partition.h"

/* The records from `offset` up to the high watermark, without markers, what is below the log start,
 * what compaction has removed and, if asked, aborted records. Where there are any of those it reads
 * the log, about 1 MiB of it, and counts every offset beyond as a record. To tell whether there is
 * any record at all it reads on, up to 64 MiB. */
int64_t partition_unread_records(const struct partition *partition, int64_t offset,
                                 bool skips_aborted);
