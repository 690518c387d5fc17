/* What one partition remembers of its producers: sequences, open transactions and aborted ones.
 * It follows from the partition's batches alone, so replaying them rebuilds it. */
#pragma once

#include "broker/cluster/producers_aborted.h"
#include "protocol/errors.h"
#include "protocol/records/marker.h"
#include "protocol/support/map.h"

constexpr int REMEMBERED_BATCHES = 5;

struct remembered_batch {
    int64_t base_offset;
    int64_t max_timestamp;
    int32_t base_sequence;
    int32_t last_offset_delta;
};

/* A transactional batch that was put to the coordinator, and has not been appended yet. */
struct verification {
    bool is_pending;
    bool needs_sequence_zero;
    int16_t epoch;
    int32_t lowest_sequence; /* Keeps a later batch from overtaking one that was refused. */
};

/* Read only, outside producers*.c. */
struct producer {
    int64_t id;
    int16_t epoch; /* NO_PRODUCER_EPOCH until its first batch is appended. */
    uint8_t batch_count;
    int32_t coordinator_epoch;
    int64_t last_timestamp;
    int64_t open_offset; /* Where its open transaction starts, or -1. */
    int64_t active_ms;   /* Real time: a skip must not make a retry look new. */
    struct verification verification;
    struct remembered_batch batches[REMEMBERED_BATCHES]; /* Newest first. */
    struct producer *prev, *next;                        /* In `idle` or in `open`. */
    UT_hash_handle by_id;
};

struct ended_txn {
    int64_t first_offset;
    int64_t marker_offset;
    struct ended_txn *prev, *next;
};

/* Shared by all partitions, so that max.producers bounds the whole broker. */
struct producer_quota {
    size_t used;
    size_t limit;
};

/* Set `quota` and zero the rest. It allocates nothing until a producer appears. */
struct producers {
    struct producer_quota *quota;
    struct producer *by_id;
    struct producer *idle; /* Least recently active first. */
    struct producer *open; /* Oldest transaction first. */
    /* Transactions whose marker the high watermark has not passed, in the markers' order. */
    struct ended_txn *unsettled;
    struct aborted_index aborted;
    int64_t transactions_end; /* No transactional batch or marker lies at or after it. */
};

/* Forgets everything but the quota. To rebuild after a truncation: clear, load a snapshot from
 * below the cut if there is one, and apply each batch that follows it. */
void producers_clear(struct producers *producers);

struct producer_verdict {
    enum kafka_error error;
    const char *message; /* For the reply's error_message, or NULL. */
    /* If set, append nothing: answer with its base offset, and its timestamp as the append time,
     * once the high watermark has passed it. Lent until the next change. */
    const struct remembered_batch *duplicate;
};

/* For a client's batch, after batch_validate(). A batch without a producer id always passes. */
struct producer_verdict producers_check(const struct producers *producers,
                                        const struct batch_header *header);
/* For a marker, before it is appended. `bumps_epoch` is for version 2 of the protocol. */
[[nodiscard]] enum kafka_error producers_check_marker(const struct producers *producers,
                                                      const struct marker *marker,
                                                      bool bumps_epoch);
/* Notes that a transactional batch is being put to the coordinator. */
void producers_begin_verification(struct producers *producers, const struct batch_header *header,
                                  bool bumps_epoch, int64_t now_ms);

/* For every batch, markers too, once it is in the log with its base offset set; and the same at
 * recovery. Only a control batch's body is read. `now_ms` is real time. */
void producers_apply(struct producers *producers, const struct batch *batch, int64_t now_ms);

/* Call whenever the high watermark has risen, and after a rebuild. */
void producers_settle(struct producers *producers, int64_t high_watermark);
/* The last stable offset, which the caller raises to the log's start if it is below that. */
int64_t producers_stable_offset(const struct producers *producers, int64_t high_watermark);

/* Forgets producers without an open transaction that were last active at or before this time. */
void producers_expire(struct producers *producers, int64_t active_before_ms);

/* NULL if it has appended nothing. */
const struct producer *producers_find(const struct producers *producers, int64_t id);
/* The first for NULL, and NULL after the last. */
const struct producer *producers_next(const struct producers *producers,
                                      const struct producer *previous);
int32_t producer_last_sequence(const struct producer *producer);

/* For producers_load(). The first gives NULL if the id is already there. */
struct producer *producers_insert(struct producers *producers, const struct producer *model);
void producers_add_unsettled(struct producers *producers, int64_t first_offset,
                             int64_t marker_offset);
