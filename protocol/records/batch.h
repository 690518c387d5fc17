/* The header of a record batch (format 2). All of protocol/records is safe on any thread. */
#pragma once

#include "protocol/records/compression.h"
#include "protocol/support/byte_order.h"

constexpr int BATCH_MAGIC = 2;
constexpr int BATCH_PREFIX_SIZE = 12; /* The base offset, and the length of all that follows. */
constexpr int BATCH_HEADER_SIZE = 61;

constexpr int NO_PRODUCER_ID = -1;
constexpr int NO_PRODUCER_EPOCH = -1;
constexpr int NO_SEQUENCE = -1;
constexpr int NO_TIMESTAMP = -1;

enum batch_attribute {
    BATCH_CODEC_MASK = 0x07,
    BATCH_LOG_APPEND_TIME = 0x08,
    BATCH_TRANSACTIONAL = 0x10,
    BATCH_CONTROL = 0x20,
    BATCH_DELETE_HORIZON = 0x40, /* base_timestamp is when tombstones and markers may go. */
};

struct batch_header {
    int64_t base_offset;
    int32_t length; /* See batch_size(). */
    int32_t leader_epoch;
    int8_t magic;
    uint32_t crc; /* Covers all that follows it, so the fields above can change for free. */
    int16_t attributes;
    int32_t last_offset_delta;
    int64_t base_timestamp;
    int64_t max_timestamp;
    int64_t producer_id;
    int16_t producer_epoch;
    int32_t base_sequence;
    int32_t record_count;
};

/* Both touch BATCH_HEADER_SIZE bytes, at any alignment, and check nothing. */
static inline struct batch_header batch_header_load(const char *from)
{
    return (struct batch_header){
        .base_offset = load_be64(from),
        .length = load_be32(from + 8),
        .leader_epoch = load_be32(from + 12),
        .magic = (int8_t)from[16],
        .crc = (uint32_t)load_be32(from + 17),
        .attributes = load_be16(from + 21),
        .last_offset_delta = load_be32(from + 23),
        .base_timestamp = load_be64(from + 27),
        .max_timestamp = load_be64(from + 35),
        .producer_id = load_be64(from + 43),
        .producer_epoch = load_be16(from + 51),
        .base_sequence = load_be32(from + 53),
        .record_count = load_be32(from + 57),
    };
}
void batch_header_store(const struct batch_header *header, char *to);

/* A batch in two parts, so that its header can change while the rest stays where it arrived. */
struct batch {
    struct batch_header header;
    struct bytes body; /* The records, compressed if the header says so. */
};

/* Whether the magic, length and counts could be a stored batch's. Ask before trusting any. */
bool batch_header_is_sane(const struct batch_header *header);

/* Takes the next batch off the front of *stream. Returns false, taking nothing, if what is left is
 * less than a whole batch with a sane header. Does not check the CRC. */
[[nodiscard]] bool batch_next(struct bytes *stream, struct batch *batch);

uint32_t batch_compute_crc(const struct batch *batch);
/* Sets the length and CRC from the rest. */
void batch_seal(struct batch *batch);
/* Appends the batch as it goes on the wire and on disk. */
void batch_append_to(const struct batch *batch, struct buffer *out);

static inline bool batch_is_intact(const struct batch *batch)
{
    return batch_compute_crc(batch) == batch->header.crc;
}

/* Header included. */
static inline size_t batch_size(const struct batch_header *header)
{
    return (size_t)header->length + BATCH_PREFIX_SIZE;
}

static inline int64_t batch_last_offset(const struct batch_header *header)
{
    return header->base_offset + header->last_offset_delta;
}

/* May be COMPRESSION_COUNT or more in a batch that nobody has validated. */
static inline enum compression batch_codec(const struct batch_header *header)
{
    return (enum compression)(header->attributes & BATCH_CODEC_MASK);
}

static inline bool batch_has(const struct batch_header *header, enum batch_attribute attribute)
{
    return (header->attributes & attribute) != 0;
}
