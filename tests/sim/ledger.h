/* All that clients have been told, which the broker must never contradict. */
#pragma once

#include "protocol/support/buffer.h"

struct sim;

enum {
    PARTITION_COUNT = 4,
    TRANSACTIONAL_ID_COUNT = 2,
    NO_TRANSACTION = -1,
    /* What an offset holds, besides the number of a value. */
    HOLDS_UNKNOWN = 0,
    HOLDS_COMMIT = -1,
    HOLDS_ABORT = -2,
};

enum group_index {
    CLASSIC_GROUP,
    CONSUMER_GROUP,
    TRANSACTIONAL_GROUP, /* Has no members. Partition N holds transactional id N's last commit. */
    GROUP_COUNT,
};

enum outcome {
    OUTCOME_OPEN,
    OUTCOME_COMMIT_ASKED,
    OUTCOME_COMMITTED,
};

/* A record's value is its number, from 1. */
struct value {
    int32_t partition;
    int64_t offset;      /* -1 until known. */
    int64_t transaction; /* Its number, or NO_TRANSACTION. */
    bool may_repeat;     /* Sent without idempotence. */
    bool is_audited;     /* The last committed read saw it. */
};

struct cell {
    int64_t holds;
    bool is_firm; /* Acknowledged with acks=all, or read. Otherwise a node crash may take it. */
    bool is_audited;
};

/* One client writes each, with rising numbers. */
struct offset_range {
    int64_t least; /* Acknowledged, or read. */
    int64_t most;  /* Sent. */
    int64_t refused;
};

struct ledger {
    struct buffer values;
    struct buffer cells[PARTITION_COUNT]; /* By offset. */
    int64_t truncated_ms[PARTITION_COUNT];
    struct buffer outcomes; /* A byte per transaction, from 1. */
    struct buffer producer_epochs;
    /* The highest that InitProducerId has given each transactional id. */
    int16_t initialized_epochs[TRANSACTIONAL_ID_COUNT];
    struct offset_range offsets[GROUP_COUNT][PARTITION_COUNT];
    struct buffer assignments; /* By generation of the classic group: what its leader sent. */
    int64_t last_assignment;
    int32_t synced_generation;
};

void ledger_free(struct ledger *ledger);

int64_t ledger_add_value(struct ledger *ledger, struct value value);
struct value *ledger_value(struct sim *sim, int64_t number);
/* An acknowledgement or a read showed what an offset holds. */
struct cell *ledger_note_record(struct sim *sim, int32_t partition, int64_t offset, int64_t holds,
                                bool is_firm);
/* A node failure cut the partition there. */
void ledger_note_truncation(struct sim *sim, int32_t partition, int64_t end_offset);

int64_t ledger_begin_transaction(struct ledger *ledger);
void ledger_ask_commit(struct ledger *ledger, int64_t transaction);
/* The commit was acknowledged, or a reader saw one of its effects. */
void ledger_note_commit(struct sim *sim, int64_t transaction);

void ledger_note_producer_epoch(struct sim *sim, int64_t producer_id, int16_t epoch);
void ledger_note_sync(struct sim *sim, int32_t generation, int64_t assignment);

/* After every step. */
void ledger_check_ends(struct sim *sim);
/* Once the readers have been through everything. */
void ledger_check_audit(struct sim *sim);
