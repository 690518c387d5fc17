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
[[nodiscard]] bool compression_parse(struct bytes name, enum compression *codec);

/* Appends to `out`. */
void compression_pack(enum compression codec, struct bytes plain, struct buffer *out);

/* The same in pieces. Set `codec` and zero the rest. The last piece frees what it holds. */
struct packer {
    enum compression codec;
    bool has_begun;
    void *library; /* The library's own state. */
};

void packer_add(struct packer *packer, struct bytes plain, bool is_last, struct buffer *out);

/* No limit is higher than this. */
constexpr size_t COMPRESSION_MOST_BYTES = 1 << 30;

enum unpack_result {
    UNPACK_MORE,
    UNPACK_DONE,
    UNPACK_DAMAGED,
    UNPACK_TOO_LARGE,
};

/* Set the first three members and zero the rest. End it with unpacker_free(). Snappy may be a bare
 * block or Java's stream. */
struct unpacker {
    enum compression codec;
    struct bytes packed; /* What is left of it. */
    size_t limit;

    enum unpack_result result;
    size_t produced;
    bool has_begun;
    void *library;
};

/* Appends the next piece to `out`, and returns false if the input has ended or failed instead. A
 * piece is 4 MiB at most, or one snappy block, which is at most 32 times its input. zstd also holds
 * the window that its frame asks for, up to the 128 MiB that Kafka takes. */
[[nodiscard]] bool unpacker_next(struct unpacker *unpacker, struct buffer *out);
void unpacker_free(struct unpacker *unpacker);
