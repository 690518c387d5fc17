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

constexpr size_t USUAL_PIECE_SIZE = 1 << 20;
constexpr size_t LARGEST_PIECE_SIZE = 4 << 20;

static size_t size_left(const struct unpacker *unpacker)
{
    return MIN(unpacker->limit, COMPRESSION_MOST_BYTES) - unpacker->produced;
}

/* How much more output to try for: a guess at first, then doubling, to one byte past the limit. */
static size_t next_room(const struct unpacker *unpacker)
{
    size_t guess = MAX(unpacker->produced, 4 * unpacker->packed.size + 4096);
    return MIN(MIN(guess, USUAL_PIECE_SIZE), size_left(unpacker)) + 1;
}

static void pack_none(struct packer *, struct bytes plain, bool, struct buffer *out)
{
    buffer_append(out, plain.data, plain.size);
}

constexpr int GZIP_WINDOW_BITS = MAX_WBITS + 16; /* The 16 asks zlib for gzip's framing. */
constexpr int GZIP_MEMORY_LEVEL = 8;

static void pack_gzip(struct packer *packer, struct bytes plain, bool is_last, struct buffer *out)
{
    z_stream *stream = packer->library;
    if (!packer->has_begun) {
        stream = packer->library = xcalloc(1, sizeof *stream);
        require(deflateInit2(stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                             GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK);
    }
    stream->next_in = (const Bytef *)plain.data;
    stream->avail_in = plain.size;
    do {
        uInt room = stream->avail_out = deflateBound(stream, stream->avail_in);
        stream->next_out = (Bytef *)buffer_reserve(out, room);
        require(deflate(stream, is_last ? Z_FINISH : Z_NO_FLUSH) != Z_STREAM_ERROR);
        out->size += room - stream->avail_out;
    } while (stream->avail_out == 0);
    if (is_last) {
        deflateEnd(stream);
        free(stream);
    }
}

static enum unpack_result unpack_gzip(struct unpacker *unpacker, struct buffer *out)
{
    z_stream *stream = unpacker->library;
    if (!unpacker->has_begun) {
        stream = unpacker->library = xcalloc(1, sizeof *stream);
        require(inflateInit2(stream, GZIP_WINDOW_BITS) == Z_OK);
    }
    stream->next_in = (const Bytef *)unpacker->packed.data;
    stream->avail_in = unpacker->packed.size;
    uInt room = stream->avail_out = next_room(unpacker);
    stream->next_out = (Bytef *)buffer_reserve(out, room);
    int status = inflate(stream, Z_NO_FLUSH);
    out->size += room - stream->avail_out;
    skip(&unpacker->packed, unpacker->packed.size - stream->avail_in);
    if (status == Z_STREAM_END && stream->avail_in > 0)
        status = inflateReset(stream); /* Another member follows. */
    return status == Z_OK ? UNPACK_MORE : status == Z_STREAM_END ? UNPACK_DONE : UNPACK_DAMAGED;
}

static void free_gzip(void *stream)
{
    inflateEnd(stream);
    free(stream);
}

/* Java's snappy stream: a magic number and two versions, then blocks that follow their sizes. */
#define XERIAL_HEADER BYTES("\x82SNAPPY\0\0\0\0\1\0\0\0\1")

constexpr size_t XERIAL_MAGIC_SIZE = 8;
constexpr size_t XERIAL_BLOCK_SIZE = 32 * 1024;
constexpr size_t SNAPPY_MOST_EXPANSION = 32;

static void pack_snappy(struct packer *packer, struct bytes plain, bool is_last, struct buffer *out)
{
    if (!packer->has_begun)
        pack_none(packer, XERIAL_HEADER, is_last, out);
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

static enum unpack_result unpack_snappy(struct unpacker *unpacker, struct buffer *out)
{
    const struct bytes header = XERIAL_HEADER;
    struct bytes *packed = &unpacker->packed;
    if (!unpacker->has_begun) {
        if (packed->size < header.size || memcmp(packed->data, header.data, XERIAL_MAGIC_SIZE) != 0)
            return unpack_snappy_block(*packed, size_left(unpacker), out);
        skip(packed, header.size);
    }
    if (packed->size == 0)
        return UNPACK_DONE;
    if (packed->size < 4 || (uint32_t)load_be32(packed->data) > packed->size - 4)
        return UNPACK_DAMAGED;
    struct bytes block = {packed->data + 4, (uint32_t)load_be32(packed->data)};
    skip(packed, 4 + block.size);
    enum unpack_result result = unpack_snappy_block(block, size_left(unpacker), out);
    return result == UNPACK_DONE ? UNPACK_MORE : result;
}

static void add_lz4_output(size_t size, struct buffer *out)
{
    require(!LZ4F_isError(size));
    out->size += size;
}

static void pack_lz4(struct packer *packer, struct bytes plain, bool is_last, struct buffer *out)
{
    const LZ4F_preferences_t preferences = {
        .frameInfo = {.blockSizeID = LZ4F_max64KB, .blockMode = LZ4F_blockIndependent},
        .autoFlush = 1};
    LZ4F_cctx *context = packer->library;
    size_t room = LZ4F_HEADER_SIZE_MAX + LZ4F_compressBound(plain.size, &preferences);
    if (!packer->has_begun) {
        require(!LZ4F_isError(LZ4F_createCompressionContext(&context, LZ4F_VERSION)));
        packer->library = context;
        add_lz4_output(LZ4F_compressBegin(context, buffer_reserve(out, room), room, &preferences),
                       out);
    }
    add_lz4_output(
        LZ4F_compressUpdate(context, buffer_reserve(out, room), room, plain.data, plain.size, NULL),
        out);
    if (is_last) {
        room = LZ4F_compressBound(0, &preferences);
        add_lz4_output(LZ4F_compressEnd(context, buffer_reserve(out, room), room, NULL), out);
        LZ4F_freeCompressionContext(context);
    }
}

static bool begin_lz4(struct unpacker *unpacker)
{
    LZ4F_dctx *context;
    LZ4F_frameInfo_t frame;
    size_t taken = unpacker->packed.size;
    require(!LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)));
    unpacker->library = context;
    size_t wanted = LZ4F_getFrameInfo(context, &frame, unpacker->packed.data, &taken);
    skip(&unpacker->packed, taken);
    /* Java consumers cannot read blocks that depend on each other. */
    return !LZ4F_isError(wanted) && frame.frameType == LZ4F_frame &&
           frame.blockMode == LZ4F_blockIndependent;
}

static enum unpack_result unpack_lz4(struct unpacker *unpacker, struct buffer *out)
{
    if (!unpacker->has_begun && !begin_lz4(unpacker))
        return UNPACK_DAMAGED;
    size_t taken = unpacker->packed.size, size = next_room(unpacker);
    char *room = buffer_reserve(out, size);
    size_t wanted =
        LZ4F_decompress(unpacker->library, room, &size, unpacker->packed.data, &taken, NULL);
    if (LZ4F_isError(wanted) || (wanted > 0 && taken == 0 && size == 0))
        return UNPACK_DAMAGED;
    skip(&unpacker->packed, taken);
    out->size += size;
    return wanted > 0 ? UNPACK_MORE : UNPACK_DONE;
}

static void free_lz4(void *context)
{
    LZ4F_freeDecompressionContext(context);
}

static void pack_zstd(struct packer *packer, struct bytes plain, bool is_last, struct buffer *out)
{
    ZSTD_inBuffer input = {plain.data, plain.size};
    size_t unwritten;
    if (!packer->has_begun)
        require((packer->library = ZSTD_createCCtx()) != NULL);
    do {
        size_t room = ZSTD_compressBound(plain.size - input.pos);
        ZSTD_outBuffer output = {buffer_reserve(out, room), room};
        unwritten = ZSTD_compressStream2(packer->library, &output, &input,
                                         is_last ? ZSTD_e_end : ZSTD_e_continue);
        require(!ZSTD_isError(unwritten));
        out->size += output.pos;
    } while (is_last ? unwritten > 0 : input.pos < input.size);
    if (is_last)
        ZSTD_freeCCtx(packer->library);
}

/* A stream allocates the frame's window and copies out of it, so one call is tried first. Java's
 * frames do not state their size. */
static enum unpack_result unpack_zstd_at_once(struct unpacker *unpacker, struct buffer *out)
{
    struct bytes packed = unpacker->packed;
    size_t room = MIN(MIN(16 * packed.size + 64 * 1024, LARGEST_PIECE_SIZE), size_left(unpacker));
    size_t size = ZSTD_decompress(buffer_reserve(out, room), room, packed.data, packed.size);
    if (!ZSTD_isError(size)) {
        out->size += size;
        return UNPACK_DONE;
    }
    if (ZSTD_getErrorCode(size) != ZSTD_error_dstSize_tooSmall)
        return UNPACK_DAMAGED;
    require((unpacker->library = ZSTD_createDCtx()) != NULL);
    return UNPACK_MORE;
}

static enum unpack_result unpack_zstd(struct unpacker *unpacker, struct buffer *out)
{
    if (!unpacker->has_begun)
        return unpack_zstd_at_once(unpacker, out);
    size_t room = MIN(USUAL_PIECE_SIZE, size_left(unpacker) + 1);
    ZSTD_inBuffer input = {unpacker->packed.data, unpacker->packed.size};
    ZSTD_outBuffer output = {buffer_reserve(out, room), room};
    size_t wanted = ZSTD_decompressStream(unpacker->library, &output, &input);
    if (ZSTD_isError(wanted) || (input.pos == 0 && output.pos == 0))
        return UNPACK_DAMAGED;
    skip(&unpacker->packed, input.pos);
    out->size += output.pos;
    return wanted > 0 || unpacker->packed.size > 0 ? UNPACK_MORE : UNPACK_DONE;
}

static void free_zstd(void *context)
{
    ZSTD_freeDCtx(context);
}

static const struct codec {
    const char *name;
    void (*pack)(struct packer *packer, struct bytes plain, bool is_last, struct buffer *out);
    enum unpack_result (*unpack)(struct unpacker *unpacker, struct buffer *out);
    void (*free_unpacker)(void *library);
} codecs[COMPRESSION_COUNT] = {
    [COMPRESSION_NONE] = {"none", pack_none},
    [COMPRESSION_GZIP] = {"gzip", pack_gzip, unpack_gzip, free_gzip},
    [COMPRESSION_SNAPPY] = {"snappy", pack_snappy, unpack_snappy},
    [COMPRESSION_LZ4] = {"lz4", pack_lz4, unpack_lz4, free_lz4},
    [COMPRESSION_ZSTD] = {"zstd", pack_zstd, unpack_zstd, free_zstd},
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

void packer_add(struct packer *packer, struct bytes plain, bool is_last, struct buffer *out)
{
    codecs[packer->codec].pack(packer, plain, is_last, out);
    packer->has_begun = true;
}

void compression_pack(enum compression codec, struct bytes plain, struct buffer *out)
{
    packer_add(&(struct packer){codec}, plain, true, out);
}

bool unpacker_next(struct unpacker *unpacker, struct buffer *out)
{
    size_t start = out->size;
    if (unpacker->codec == COMPRESSION_NONE || unpacker->codec >= COMPRESSION_COUNT)
        unpacker->result = UNPACK_DAMAGED;
    while (unpacker->result == UNPACK_MORE && out->size == start) {
        unpacker->result = codecs[unpacker->codec].unpack(unpacker, out);
        unpacker->has_begun = true;
    }
    if (out->size - start > size_left(unpacker))
        unpacker->result = UNPACK_TOO_LARGE;
    if (unpacker->result == UNPACK_TOO_LARGE)
        unpacker->produced += size_left(unpacker);
    if (unpacker->result > UNPACK_DONE)
        out->size = start;
    unpacker->produced += out->size - start;
    return out->size > start;
}

void unpacker_free(struct unpacker *unpacker)
{
    if (unpacker->library != NULL)
        codecs[unpacker->codec].free_unpacker(unpacker->library);
    unpacker->library = NULL;
}
