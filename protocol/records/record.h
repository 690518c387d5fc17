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

struct record_reader {
    struct batch_header header;
    struct bytes rest;
    int32_t records_left;
    bool damaged; /* Whether reading stopped at something other than a clean end. */
};

/* Records borrow from the batch, or from `scratch`, which a compressed batch overwrites. On
 * failure the reader yields nothing and is marked damaged. Stored batches need no `limit`
 * (SIZE_MAX), as they met one on their way in. */
enum unpack_result record_reader_open(struct record_reader *reader, const struct batch *batch,
                                      size_t limit, struct buffer *scratch);
bool record_reader_next(struct record_reader *reader, struct record *record);

struct record_header {
    struct bytes key;
    struct bytes value; /* May be null. */
};

/* Takes one header off the front of *headers. */
bool record_next_header(struct bytes *headers, struct record_header *header);
void record_append_header(struct buffer *headers, struct record_header header);

/* Appends a record, encoded relative to the batch's base offset and base timestamp. */
void record_append(struct buffer *body, const struct batch_header *header,
                   const struct record *record);
