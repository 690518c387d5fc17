/* One record log on a rig, or in memory, and what it ought to hold. */
#pragma once

#include "storage/log.h"
#include "tests/unit/support/rig.h"

/* The tag is the batch's producer id, and tells apart batches that had the same offsets. */
struct expected_batch {
    int64_t base_offset;
    int64_t end_offset;
    int64_t timestamp;
    int64_t tag;
    size_t size;
};

/* Set `in_memory` and `options` between log_rig_init() and log_rig_start(). */
struct log_rig {
    struct rig rig;
    bool in_memory;
    struct logs_options options;
    int64_t segment_bytes;
    struct logs *logs;
    struct log *log;
    int64_t last_tag;
    struct buffer expected; /* Of struct expected_batch. */
    struct log_rewrite rewrite;
    int rewrite_result; /* 1 while it runs. */
};

#define RIG_TOPIC ((struct uuid){{0xab, 0xcd}})

void log_rig_init(struct log_rig *rig, uint64_t seed);
void log_rig_free(struct log_rig *rig);
bool log_rig_start(struct log_rig *rig);
void log_rig_stop(struct log_rig *rig, enum ending ending);
void log_rig_flush(struct log_rig *rig);
void log_rig_settle(struct log_rig *rig);

/* Appends to any log, but only the rig's own is expected to hold the batch. */
int log_rig_append(struct log_rig *rig, struct log *log, int32_t records, size_t body_size,
                   int64_t timestamp);
/* Starts a rewrite that drops the batches whose tag is a multiple of three. */
bool log_rig_rewrite(struct log_rig *rig);
struct expected_batch expected_of(const struct batch *batch);

static inline size_t expected_count(const struct buffer *batches)
{
    return batches->size / sizeof(struct expected_batch);
}

static inline struct expected_batch *expected_at(const struct buffer *batches, size_t index)
{
    return (struct expected_batch *)batches->data + index;
}
