/* Batches that are unpacked in many pieces, with records that are too large to hold. */
#include "protocol/records/builder.h"
#include "protocol/records/validate.h"
#include "tests/unit/support/suite.h"

constexpr size_t HUGE_SIZE = 9 << 20;
constexpr int RECORD_COUNT = 20'000;

static struct buffer text, wire, other;

static void set_up(void)
{
    while (text.size < HUGE_SIZE)
        buffer_printf(&text, "%0500zu", text.size % 997);
}

static void tear_down(void)
{
    buffer_free(&text);
    buffer_free(&wire);
    buffer_free(&other);
}

/* Small records, among which one has a huge value, one a huge key and one a huge header. */
static struct batch build(enum compression codec, int step, struct buffer *out)
{
    struct batch_builder builder = batch_builder_new();
    builder.header.attributes = (int16_t)codec;
    for (int i = 0; i < RECORD_COUNT; i += step) {
        struct buffer headers = {};
        record_append_header(
            &headers, (struct record_header){BYTES("h"), {text.data, i == 300 ? HUGE_SIZE : 1}});
        batch_builder_add(&builder,
                          &(struct record){.timestamp = i,
                                           .key = {text.data + 1, i == 200 ? HUGE_SIZE - 1 : 3},
                                           .value = {text.data, i == 100 ? HUGE_SIZE : i % 300U},
                                           .header_count = 1,
                                           .headers = buffer_bytes(&headers)});
        buffer_free(&headers);
    }
    out->size = 0;
    batch_builder_finish(&builder, out);
    struct batch batch;
    ck_assert(batch_next(&(struct bytes){out->data, out->size}, &batch));
    return batch;
}

static void assert_repacks_to(const struct batch *batch, int step)
{
    struct buffer plain = {}, expected = {};
    ck_assert(batch_repack(batch, COMPRESSION_NONE, SIZE_MAX, &plain));
    struct bytes body = build(COMPRESSION_NONE, step, &expected).body;
    ck_assert(bytes_equal(
        (struct bytes){plain.data + BATCH_HEADER_SIZE, plain.size - BATCH_HEADER_SIZE}, body));
    buffer_free(&plain);
    buffer_free(&expected);
}

static bool is_even(void *, const struct record_reader *reader, const struct record *record)
{
    bool is_huge = record->offset == 100 || record->offset == 200 || record->offset == 300;
    if (record_reader_has_abridged(reader) != is_huge || record->timestamp != record->offset ||
        reader->unpacked.size > HUGE_SIZE)
        ck_abort_msg("record %d", (int)record->offset);
    return record->offset % 2 == 0;
}

static void check_copies(enum compression codec)
{
    struct batch batch = build(codec, 1, &wire);
    assert_repacks_to(&batch, 1);
    ck_assert(!batch_repack(&batch, COMPRESSION_NONE, 1 << 20, &other));
    ck_assert_int_eq(batch_filter(&batch, is_even, NULL, NO_TIMESTAMP, &other), RECORD_COUNT / 2);
    ck_assert(batch_next(&(struct bytes){other.data, other.size}, &batch));
    assert_repacks_to(&batch, 2);
}

START_TEST(gzip_is_copied_whole)
{
    check_copies(COMPRESSION_GZIP);
}
END_TEST

START_TEST(snappy_is_copied_whole)
{
    check_copies(COMPRESSION_SNAPPY);
}
END_TEST

START_TEST(lz4_is_copied_whole)
{
    check_copies(COMPRESSION_LZ4);
}
END_TEST

START_TEST(zstd_is_copied_whole)
{
    check_copies(COMPRESSION_ZSTD);
}
END_TEST

static enum kafka_error validate(struct batch batch, size_t limit, size_t *expansion)
{
    const struct batch_rules rules = {.max_message_bytes = INT32_MAX,
                                      .max_unpacked_bytes = limit,
                                      .timestamp_after_max_ms = INT64_MAX};
    struct arena arena = {};
    struct batch_refusal refusal = {};
    bool is_valid = batch_validate(&batch, &rules, expansion, &arena, &refusal);
    arena_free(&arena);
    return is_valid ? KAFKA_NONE : refusal.error;
}

START_TEST(a_request_shares_one_limit_and_the_rest_is_retried)
{
    struct batch batch = build(COMPRESSION_ZSTD, 1, &wire);
    size_t expansion = 0;
    ck_assert_int_eq(validate(batch, 40 << 20, &expansion), KAFKA_NONE);
    ck_assert_int_eq(validate(batch, 40 << 20, &expansion), KAFKA_REQUEST_TIMED_OUT);
    ck_assert_uint_le(expansion, 40 << 20);
    ck_assert_int_eq(validate(batch, 20 << 20, &(size_t){}), KAFKA_INVALID_RECORD);
    /* Snappy never expands by more than what is ordinary. */
    ck_assert_int_eq(validate(build(COMPRESSION_SNAPPY, 1, &wire), 40 << 20, &expansion),
                     KAFKA_NONE);
}
END_TEST

START_TEST(a_huge_record_must_be_as_long_as_it_says)
{
    struct batch batch = build(COMPRESSION_NONE, 100, &wire);
    char *size =
        wire.data + BATCH_HEADER_SIZE + 1 + batch.body.data[0] / 2; /* Of the second record. */
    for (int change = -2; change <= 2; change += 2) {
        struct batch packed = batch;
        *size = (char)(*size + change);
        other.size = 0;
        compression_pack(COMPRESSION_LZ4, batch.body, &other);
        *size = (char)(*size - change);
        packed.body = buffer_bytes(&other);
        packed.header.attributes = COMPRESSION_LZ4;
        batch_seal(&packed);
        ck_assert_int_eq(validate(packed, 40 << 20, &(size_t){}),
                         change == 0 ? KAFKA_NONE : KAFKA_INVALID_RECORD);
    }
}
END_TEST

RUN_TESTS(set_up, tear_down, gzip_is_copied_whole, snappy_is_copied_whole, lz4_is_copied_whole,
          zstd_is_copied_whole, a_request_shares_one_limit_and_the_rest_is_retried,
          a_huge_record_must_be_as_long_as_it_says)
