/* Committing offsets, plainly or within a transaction. */
#pragma once

#include "broker/group/groups.h"

enum {
    NO_PRODUCER = -1,
    DEFAULT_RETENTION = -1
};

struct offset_to_commit {
    const struct partition *partition;
    int64_t offset;
    int32_t leader_epoch;
    struct bytes metadata;
    int16_t *error_code; /* In the response. */
};

struct commit {
    struct bytes group_id;
    struct committer committer;
    int64_t producer_id;  /* Read only if the committer is transactional. */
    int64_t retention_ms; /* Read only if it is not. */
    const struct offset_to_commit *offsets;
    size_t count;
};

/* Checks the committer, commits the store, and sets every error code, as Kafka does for that
 * version of OffsetCommit or TxnOffsetCommit. The caller has checked the coordinator. Transactional
 * offsets stay pending, across restarts too, until their transaction ends. */
void offsets_commit(struct groups *groups, const struct commit *commit);

/* Stages the commit or abort of all that the producer has pending, in every group, so that it is
 * one change with the caller's own records. Stages nothing if there is none. */
void offsets_stage_transaction_end(struct groups *groups, int64_t producer_id, bool commits);
