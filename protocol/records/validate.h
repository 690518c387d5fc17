/* Kafka's checks of one partition's records in a Produce request, in Kafka's two stages. */
#pragma once

#include "protocol/errors.h"
#include "protocol/records/batch.h"
#include "protocol/support/arena.h"

struct record_error {
    int32_t batch_index;
    struct bytes message;
};

struct batch_refusal {
    enum kafka_error error;
    struct bytes message; /* The reply's error_message. May be null. */
    struct record_error *record_errors;
    size_t record_error_count;
};

/* The checks that come once the topic is known to exist, before those of acks and leadership.
 * Fills *batch, which borrows from `records`, or *refusal, which borrows from the arena. */
[[nodiscard]] bool batch_admit(struct bytes records, int16_t produce_version, struct arena *arena,
                               struct batch *batch, struct batch_refusal *refusal);

struct batch_rules {
    struct bytes topic; /* These two are for messages. */
    int32_t partition;
    int32_t max_message_bytes;
    size_t max_unpacked_bytes;         /* max.decompressed.batch.bytes */
    int32_t max_unpacked_record_bytes; /* max.decompressed.message.bytes; 0 for no limit. */
    bool compacted;                    /* Every record needs a key. */
    bool log_append_time;              /* message.timestamp.type */
    int64_t now_ms;                    /* The machine's date. */
    int64_t timestamp_before_max_ms;
    int64_t timestamp_after_max_ms;
    bool recompress; /* Whether compression.type names a codec rather than "producer". */
    enum compression codec;
};

/* The checks that come just before those of the producer's sequence. On success *batch is as it
 * should be stored, once given a base offset and leader epoch. Its body is still the request's own
 * bytes, unless it had to be rewritten: then it is in the arena.
 *
 * *expansion sums up how far a request's batches expand beyond 32 times their size. Those that
 * would take it past max_unpacked_bytes get an error that clients retry, so the first always has
 * its turn. */
[[nodiscard]] bool batch_validate(struct batch *batch, const struct batch_rules *rules,
                                  size_t *expansion, struct arena *arena,
                                  struct batch_refusal *refusal);
