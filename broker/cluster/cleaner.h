/* When a partition is compacted, and how far. compaction.h has what a pass keeps. */
#pragma once

#include "broker/cluster/contents.h"

/* Starts a pass in the background if one is due. */
void cleaner_consider(struct contents *contents);
/* A pass that is under way will not touch the contents again. */
void cleaner_abandon(struct contents *contents);
