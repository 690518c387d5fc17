#include "protocol/records/compression.h"

#include <lz4frame.h>
#include <snappy-c.h>

#include "tests/unit/support/suite.h"

static struct buffer plain, packed, unpacked;

static void set_up(void)
{
    for (int i = 0; i < 30000; i++)
        buffer_printf(&plain, "record %d;", i % 700);
}

static void tear_down(void)
{
    buffer_free(&plain);
    buffer_free(&packed);
    buffer_free(&unpacked);
}

static void pack(enum compression codec)
{
    packed.size = 0;
    compression_pack(codec, buffer_bytes(&plain), &packed);
}

static enum unpack_result unpack(enum compression codec, size_t limit)
{
    buffer_free(&unpacked);
    struct unpacker unpacker = {codec, buffer_bytes(&packed), limit};
    while (unpacker_next(&unpacker, &unpacked))
        continue;
    unpacker_free(&unpacker);
    return unpacker.result;
}

static void assert_unpacks(enum compression codec)
{
    ck_assert_int_eq(unpack(codec, SIZE_MAX), UNPACK_DONE);
    ck_assert(bytes_equal(buffer_bytes(&unpacked), buffer_bytes(&plain)));
}

START_TEST(every_codec_round_trips)
{
    const size_t sizes[] = {plain.size, 65536, 100, 1, 0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        plain.size = sizes[i];
        for (enum compression codec = COMPRESSION_GZIP; codec < COMPRESSION_COUNT; codec++) {
            pack(codec);
            assert_unpacks(codec);
        }
    }
}
END_TEST

START_TEST(the_limit_is_exact)
{
    for (enum compression codec = COMPRESSION_GZIP; codec < COMPRESSION_COUNT; codec++) {
        pack(codec);
        ck_assert_uint_lt(packed.size, plain.size / 2);
        ck_assert_int_eq(unpack(codec, plain.size), UNPACK_DONE);
        ck_assert_int_eq(unpack(codec, plain.size - 1), UNPACK_TOO_LARGE);
    }
}
END_TEST

START_TEST(a_bomb_costs_no_more_memory_than_the_limit)
{
    plain.size = 0;
    memset(buffer_extend(&plain, 8 << 20), 0, 8 << 20);
    for (enum compression codec = COMPRESSION_GZIP; codec < COMPRESSION_COUNT; codec++) {
        pack(codec);
        ck_assert_int_eq(unpack(codec, 100000), UNPACK_TOO_LARGE);
        ck_assert_uint_le(unpacked.capacity, 300000);
    }
}
END_TEST

START_TEST(input_that_is_cut_short_or_foreign_is_damaged)
{
    for (enum compression codec = COMPRESSION_GZIP; codec < COMPRESSION_COUNT; codec++) {
        pack(codec);
        packed.size -= 3;
        ck_assert_int_eq(unpack(codec, SIZE_MAX), UNPACK_DAMAGED);
        pack(COMPRESSION_NONE);
        ck_assert_int_eq(unpack(codec, SIZE_MAX), UNPACK_DAMAGED);
    }
    ck_assert_int_eq(unpack(COMPRESSION_COUNT, SIZE_MAX), UNPACK_DAMAGED);
}
END_TEST

START_TEST(snappy_may_be_a_bare_block)
{
    size_t size = snappy_max_compressed_length(plain.size);
    snappy_compress(plain.data, plain.size, buffer_reserve(&packed, size), &size);
    packed.size = size;
    assert_unpacks(COMPRESSION_SNAPPY);
}
END_TEST

START_TEST(gzip_and_zstd_may_come_in_several_parts)
{
    const enum compression codecs[] = {COMPRESSION_GZIP, COMPRESSION_ZSTD};
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        packed.size = 0;
        compression_pack(codecs[i], (struct bytes){plain.data, 1000}, &packed);
        compression_pack(codecs[i], (struct bytes){plain.data + 1000, plain.size - 1000}, &packed);
        assert_unpacks(codecs[i]);
    }
}
END_TEST

START_TEST(lz4_blocks_must_be_independent)
{
    const LZ4F_preferences_t linked = {.frameInfo.blockMode = LZ4F_blockLinked};
    size_t room = LZ4F_compressFrameBound(plain.size, &linked);
    char *into = buffer_reserve(&packed, room);
    packed.size = LZ4F_compressFrame(into, room, plain.data, plain.size, &linked);
    ck_assert_int_eq(unpack(COMPRESSION_LZ4, SIZE_MAX), UNPACK_DAMAGED);
}
END_TEST

START_TEST(packing_in_pieces_gives_one_stream)
{
    for (enum compression codec = COMPRESSION_GZIP; codec < COMPRESSION_COUNT; codec++) {
        struct packer packer = {codec};
        packed.size = 0;
        for (size_t at = 0; at < plain.size; at += 70001)
            packer_add(&packer, (struct bytes){plain.data + at, MIN(70001, plain.size - at)}, false,
                       &packed);
        packer_add(&packer, BYTES(""), true, &packed);
        assert_unpacks(codec);
    }
}
END_TEST

RUN_TESTS(set_up, tear_down, every_codec_round_trips, the_limit_is_exact,
          a_bomb_costs_no_more_memory_than_the_limit, input_that_is_cut_short_or_foreign_is_damaged,
          snappy_may_be_a_bare_block, gzip_and_zstd_may_come_in_several_parts,
          lz4_blocks_must_be_independent, packing_in_pieces_gives_one_stream)
