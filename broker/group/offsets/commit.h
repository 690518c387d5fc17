/* Committing offsets, plainly or within a transaction. */
#pragma once

#include "broker/group/offsets/offsets.h"

constexpr int64_t DEFAULT_RETENTION = -1;

struct commit {
    struct bytes group_id;
    struct committer committer;
    int64_t producer_id;  /* Read only if the committer is transactional. */
    int64_t retention_ms; /* Read only if it is not. */
    struct offset_array offsets;
};

/* Checks the committer, commits the store, and sets every error code, as Kafka does for that
 * version of OffsetCommit or TxnOffsetCommit. The caller has checked the coordinator. Transactional
 * offsets stay pending, across restarts too, until their transaction ends. */
void offsets_commit(struct groups *groups, const struct commit *commit);
