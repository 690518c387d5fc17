#include "protocol/records/compression.h"

#define ZLIB_CONST
#include <lz4frame.h>
#include <snappy-c.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "protocol/support/byte_order.h"

/* With valid arguments and room for the worst case, a library fails only for lack of memory. */
static void require(bool succeeded)
{
    if (!succeeded)
        abort();
}

static void skip(struct bytes *bytes, size_t size)
{
    bytes->data += size;
    bytes->size -= size;
}

/* How much more output to try for: a guess at first, then doubling, to one byte past the limit. */
static size_t next_room(size_t packed_size, size_t produced, size_t limit)
{
    return MIN(MAX(produced, 4 * packed_size + 4096), limit - produced) + 1;
}

static void pack_none(struct bytes plain, struct buffer *out)
{
    buffer_append(out, plain.data, plain.size);
}

static enum unpack_result unpack_none(struct bytes packed, size_t limit, struct buffer *out)
{
    if (packed.size > limit)
        return UNPACK_TOO_LARGE;
    pack_none(packed, out);
    return UNPACK_DONE;
}

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16, /* The 16 asks zlib for gzip's framing. */
    GZIP_MEMORY_LEVEL = 8,
};

static void pack_gzip(struct bytes plain, struct buffer *out)
{
    z_stream stream = {.next_in = (const Bytef *)plain.data, .avail_in = plain.size};
    require(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                         GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK);
    stream.avail_out = deflateBound(&stream, plain.size);
    stream.next_out = (Bytef *)buffer_reserve(out, stream.avail_out);
    require(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    out->size += stream.total_out;
    deflateEnd(&stream);
}

static enum unpack_result unpack_gzip(struct bytes packed, size_t limit, struct buffer *out)
{
    z_stream stream = {.next_in = (const Bytef *)packed.data, .avail_in = packed.size};
    require(inflateInit2(&stream, GZIP_WINDOW_BITS) == Z_OK);
    size_t produced = 0;
    int status = Z_OK;
    while (status == Z_OK && produced <= limit) {
        uInt room = MIN(next_room(packed.size, produced, limit), INT32_MAX);
        stream.next_out = (Bytef *)buffer_reserve(out, room);
        stream.avail_out = room;
        status = inflate(&stream, Z_NO_FLUSH);
        out->size += room - stream.avail_out;
        produced += room - stream.avail_out;
        if (status == Z_STREAM_END && stream.avail_in > 0)
            status = inflateReset(&stream); /* Another member follows. */
    }
    inflateEnd(&stream);
    if (produced > limit)
        return UNPACK_TOO_LARGE;
    return status == Z_STREAM_END ? UNPACK_DONE : UNPACK_DAMAGED;
}

/* Java's snappy stream: a magic number and two versions, then blocks that follow their sizes. */
#define XERIAL_HEADER BYTES("\x82SNAPPY\0\0\0\0\1\0\0\0\1")

enum {
    XERIAL_MAGIC_SIZE = 8,
    XERIAL_BLOCK_SIZE = 32 * 1024,
    SNAPPY_MOST_EXPANSION = 32,
};

static void pack_snappy(struct bytes plain, struct buffer *out)
{
    pack_none(XERIAL_HEADER, out);
    while (plain.size > 0) {
        size_t taken = MIN(plain.size, XERIAL_BLOCK_SIZE);
        size_t size = snappy_max_compressed_length(taken);
        char *block = buffer_reserve(out, 4 + size);
        require(snappy_compress(plain.data, taken, block + 4, &size) == SNAPPY_OK);
        store_be32(block, (int32_t)size);
        out->size += 4 + size;
        skip(&plain, taken);
    }
}

static enum unpack_result unpack_snappy_block(struct bytes block, size_t limit, struct buffer *out)
{
    size_t size;
    if (snappy_uncompressed_length(block.data, block.size, &size) != SNAPPY_OK ||
        size / SNAPPY_MOST_EXPANSION > block.size)
        return UNPACK_DAMAGED;
    if (size > limit)
        return UNPACK_TOO_LARGE;
    if (snappy_uncompress(block.data, block.size, buffer_reserve(out, size), &size) != SNAPPY_OK)
        return UNPACK_DAMAGED;
    out->size += size;
    return UNPACK_DONE;
}

static enum unpack_result unpack_snappy(struct bytes packed, size_t limit, struct buffer *out)
{
    const struct bytes header = XERIAL_HEADER;
    if (packed.size < header.size || memcmp(packed.data, header.data, XERIAL_MAGIC_SIZE) != 0)
        return unpack_snappy_block(packed, limit, out);

    size_t start = out->size;
    enum unpack_result result = UNPACK_DONE;
    skip(&packed, header.size);
    while (packed.size > 0 && result == UNPACK_DONE) {
        if (packed.size < 4 || (uint32_t)load_be32(packed.data) > packed.size - 4)
            return UNPACK_DAMAGED;
        struct bytes block = {packed.data + 4, (uint32_t)load_be32(packed.data)};
        result = unpack_snappy_block(block, limit - (out->size - start), out);
        skip(&packed, 4 + block.size);
    }
    return result;
}

static void pack_lz4(struct bytes plain, struct buffer *out)
{
    const LZ4F_preferences_t preferences = {
        .frameInfo = {.blockSizeID = LZ4F_max64KB, .blockMode = LZ4F_blockIndependent}};
    size_t room = LZ4F_compressFrameBound(plain.size, &preferences);
    size_t size =
        LZ4F_compressFrame(buffer_reserve(out, room), room, plain.data, plain.size, &preferences);
    require(!LZ4F_isError(size));
    out->size += size;
}

static enum unpack_result unpack_lz4_frame(LZ4F_dctx *context, struct bytes packed, size_t limit,
                                           struct buffer *out)
{
    LZ4F_frameInfo_t frame;
    size_t taken = packed.size;
    size_t wanted = LZ4F_getFrameInfo(context, &frame, packed.data, &taken);
    /* Java consumers cannot read blocks that depend on each other. */
    if (LZ4F_isError(wanted) || frame.frameType != LZ4F_frame ||
        frame.blockMode != LZ4F_blockIndependent)
        return UNPACK_DAMAGED;

    size_t produced = 0;
    while (wanted > 0) {
        skip(&packed, taken);
        taken = packed.size;
        size_t size = next_room(packed.size, produced, limit);
        char *room = buffer_reserve(out, size);
        wanted = LZ4F_decompress(context, room, &size, packed.data, &taken, NULL);
        if (LZ4F_isError(wanted) || (wanted > 0 && taken == 0 && size == 0))
            return UNPACK_DAMAGED;
        out->size += size;
        produced += size;
        if (produced > limit)
            return UNPACK_TOO_LARGE;
    }
    return UNPACK_DONE;
}

static enum unpack_result unpack_lz4(struct bytes packed, size_t limit, struct buffer *out)
{
    LZ4F_dctx *context;
    require(!LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)));
    enum unpack_result result = unpack_lz4_frame(context, packed, limit, out);
    LZ4F_freeDecompressionContext(context);
    return result;
}

static void pack_zstd(struct bytes plain, struct buffer *out)
{
    size_t room = ZSTD_compressBound(plain.size);
    size_t size =
        ZSTD_compress(buffer_reserve(out, room), room, plain.data, plain.size, ZSTD_CLEVEL_DEFAULT);
    require(!ZSTD_isError(size));
    out->size += size;
}

/* In one call, because streaming would allocate whatever window the frame asks for. Java's frames
 * do not state their size, so a batch that expands beyond the guess is tried again. */
static enum unpack_result unpack_zstd(struct bytes packed, size_t limit, struct buffer *out)
{
    for (size_t room = 16 * packed.size + 64 * 1024;; room *= 4) {
        room = MIN(room, limit);
        size_t size = ZSTD_decompress(buffer_reserve(out, room), room, packed.data, packed.size);
        if (!ZSTD_isError(size)) {
            out->size += size;
            return UNPACK_DONE;
        }
        if (ZSTD_getErrorCode(size) != ZSTD_error_dstSize_tooSmall)
            return UNPACK_DAMAGED;
        if (room == limit)
            return UNPACK_TOO_LARGE;
    }
}

static const struct codec {
    const char *name;
    void (*pack)(struct bytes plain, struct buffer *out);
    enum unpack_result (*unpack)(struct bytes packed, size_t limit, struct buffer *out);
} codecs[COMPRESSION_COUNT] = {
    [COMPRESSION_NONE] = {"none", pack_none, unpack_none},
    [COMPRESSION_GZIP] = {"gzip", pack_gzip, unpack_gzip},
    [COMPRESSION_SNAPPY] = {"snappy", pack_snappy, unpack_snappy},
    [COMPRESSION_LZ4] = {"lz4", pack_lz4, unpack_lz4},
    [COMPRESSION_ZSTD] = {"zstd", pack_zstd, unpack_zstd},
};

const char *compression_name(enum compression codec)
{
    return codec < COMPRESSION_COUNT ? codecs[codec].name : "unknown";
}

bool compression_parse(struct bytes name, enum compression *codec)
{
    if (bytes_equal(name, BYTES("uncompressed")))
        name = BYTES("none");
    for (enum compression each = 0; each < COMPRESSION_COUNT; each++) {
        if (bytes_equal(name, bytes_of(codecs[each].name))) {
            *codec = each;
            return true;
        }
    }
    return false;
}

void compression_pack(enum compression codec, struct bytes plain, struct buffer *out)
{
    codecs[codec].pack(plain, out);
}

enum unpack_result compression_unpack(enum compression codec, struct bytes packed, size_t limit,
                                      struct buffer *out)
{
    if (codec >= COMPRESSION_COUNT)
        return UNPACK_DAMAGED;
    return codecs[codec].unpack(packed, MIN(limit, COMPRESSION_MOST_BYTES), out);
}
