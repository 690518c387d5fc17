/* Kafka's four codecs, in the framings that its clients use. Safe on any thread. */
#pragma once

#include "protocol/support/buffer.h"

/* As numbered in a batch's attributes. */
enum compression {
    COMPRESSION_NONE,
    COMPRESSION_GZIP,
    COMPRESSION_SNAPPY,
    COMPRESSION_LZ4,
    COMPRESSION_ZSTD,
    COMPRESSION_COUNT,
};

/* "none", "gzip", "snappy", "lz4" or "zstd". Parsing also takes "uncompressed". */
const char *compression_name(enum compression codec);
bool compression_parse(struct bytes name, enum compression *codec);

/* Appends to `out`. */
void compression_pack(enum compression codec, struct bytes plain, struct buffer *out);

/* No limit is higher than this. */
constexpr size_t COMPRESSION_MOST_BYTES = 1 << 30;

enum unpack_result {
    UNPACK_DONE,
    UNPACK_DAMAGED,
    UNPACK_TOO_LARGE,
};

/* Appends about `limit` bytes at most to `out`. Snappy may be a bare block or Java's stream. */
enum unpack_result compression_unpack(enum compression codec, struct bytes packed, size_t limit,
                                      struct buffer *out);
