/* The records inside a batch. */
#pragma once

#include "protocol/records/batch.h"

struct record {
    int64_t offset;
    int64_t timestamp; /* As a consumer sees it, for either timestamp type. */
    struct bytes key;  /* Both may be null. */
    struct bytes value;
    int32_t header_count;
    struct bytes headers; /* Encoded: see record_next_header() and record_append_header(). */
    size_t encoded_size;  /* Set by the reader only. */
};

/* A compressed batch is unpacked piece by piece, so memory does not follow its expansion. */
struct record_reader {
    struct batch_header header;
    struct bytes rest;
    int32_t records_left;
    bool damaged; /* Whether reading stopped at something other than a clean end. */

    /* A larger record of a compressed batch comes abridged: with this much of its key and of its
     * value at most, and without its headers. It may be raised after record_reader_open(). */
    size_t most_held_bytes;
    struct abridgement {
        int32_t records_left; /* After the last one that was abridged, which the rest is about. */
        size_t key_size, value_size;
        size_t fields_at,
            fields_size; /* Of its key, value and headers, among the unpacked bytes. */
        struct buffer kept;
    } abridged;
    struct unpacker unpacker;
    struct buffer unpacked;
};

/* Stored batches need no `limit` (SIZE_MAX), as they met one on their way in. */
void record_reader_open(struct record_reader *reader, const struct batch *batch, size_t limit);
/* The record is lent until the next call. */
[[nodiscard]] bool record_reader_next(struct record_reader *reader, struct record *record);
/* Lends the next unpacked bytes, `most` at most, for those who want them unparsed. Empty at the
 * end. */
struct bytes record_reader_take(struct record_reader *reader, size_t most);
void record_reader_free_buffers(struct record_reader *reader);

/* Returns how many bytes were unpacked. */
static inline size_t record_reader_close(struct record_reader *reader)
{
    if (reader->unpacker.codec != COMPRESSION_NONE)
        record_reader_free_buffers(reader);
    return reader->unpacker.produced;
}

static inline bool record_reader_has_abridged(const struct record_reader *reader)
{
    return reader->abridged.records_left == reader->records_left;
}

static inline size_t record_reader_position(const struct record_reader *reader)
{
    return reader->unpacker.produced - reader->rest.size;
}

struct record_header {
    struct bytes key;
    struct bytes value; /* May be null. */
};

/* Takes one header off the front of *headers. */
[[nodiscard]] bool record_next_header(struct bytes *headers, struct record_header *header);
void record_append_header(struct buffer *headers, struct record_header header);

/* Appends a record, encoded relative to the batch's base offset and base timestamp. */
void record_append(struct buffer *body, const struct batch_header *header,
                   const struct record *record);
/* The same up to its key. The caller appends the `fields_size` bytes of its key, value and headers.
 */
void record_append_start(struct buffer *body, const struct batch_header *header,
                         const struct record *record, size_t fields_size);

/* A request that has unpacked this much lets other connections have a turn. */
constexpr size_t UNPACKED_BYTES_PER_TURN = 8 << 20;
