#include "protocol/records/builder.h"
#include "protocol/records/marker.h"
#include "protocol/records/validate.h"
#include "tests/unit/support/suite.h"

#define NOW INT64_C(1700000000000)

static struct arena arena;
static struct buffer wire;
static struct batch batch;
static struct record_reader reader;
static struct batch_rules rules;
static struct batch_refusal refusal;

static void set_up(void)
{
    rules = (struct batch_rules){.topic = BYTES("orders"),
                                 .partition = 2,
                                 .max_message_bytes = 1 << 20,
                                 .max_unpacked_bytes = 1 << 20,
                                 .now_ms = NOW,
                                 .timestamp_before_max_ms = INT64_MAX,
                                 .timestamp_after_max_ms = 1000};
}

static void tear_down(void)
{
    arena_free(&arena);
    buffer_free(&wire);
    record_reader_close(&reader);
}

static void take_batch(void)
{
    struct bytes stream = buffer_bytes(&wire);
    ck_assert(batch_next(&stream, &batch));
    ck_assert_uint_eq(stream.size, 0);
    ck_assert(batch_is_intact(&batch));
}

/* Three records, of which the second is the latest and has no key, and the third is a tombstone. */
static void build(enum compression codec)
{
    struct buffer headers = {0};
    record_append_header(&headers, (struct record_header){BYTES("trace"), NULL_BYTES});
    struct batch_builder builder = batch_builder_new();
    builder.header.attributes = (int16_t)codec;
    batch_builder_add(&builder, &(struct record){.timestamp = NOW - 5,
                                                 .key = BYTES("a"),
                                                 .value = BYTES("first"),
                                                 .header_count = 1,
                                                 .headers = buffer_bytes(&headers)});
    batch_builder_add(&builder, &(struct record){.timestamp = NOW + 7, .value = BYTES("")});
    batch_builder_add(&builder, &(struct record){.timestamp = NOW - 300, .key = BYTES("c")});
    wire.size = 0;
    batch_builder_finish(&builder, &wire);
    buffer_free(&headers);
    take_batch();
}

static struct record record_at(int index)
{
    struct record record;
    record_reader_close(&reader);
    record_reader_open(&reader, &batch, SIZE_MAX);
    for (int i = 0; i <= index; i++)
        ck_assert(record_reader_next(&reader, &record));
    return record;
}

static enum kafka_error admit(int16_t version)
{
    return batch_admit(buffer_bytes(&wire), version, &arena, &batch, &refusal) ? KAFKA_NONE
                                                                               : refusal.error;
}

static enum kafka_error reseal_and_validate(void)
{
    batch_seal(&batch);
    return batch_validate(&batch, &rules, &(size_t){}, &arena, &refusal) ? KAFKA_NONE
                                                                         : refusal.error;
}

START_TEST(records_come_back_as_built_under_every_codec)
{
    for (enum compression codec = 0; codec < COMPRESSION_COUNT; codec++) {
        build(codec);
        ck_assert_int_eq(batch.header.max_timestamp, NOW + 7);
        struct record first = record_at(0);
        struct record_header header;
        assert_bytes(first.value, "first");
        ck_assert(record_next_header(&first.headers, &header));
        assert_bytes(header.key, "trace");
        ck_assert(bytes_is_null(header.value));
        ck_assert(bytes_is_null(record_at(1).key) && !bytes_is_null(record_at(1).value));
        ck_assert(bytes_is_null(record_at(2).value));
        ck_assert_int_eq(record_at(2).offset, 2);
        ck_assert_int_eq(record_at(2).timestamp, NOW - 300);
    }
}
END_TEST

START_TEST(a_good_batch_is_stored_from_the_requests_own_bytes)
{
    for (enum compression codec = 0; codec < COMPRESSION_COUNT; codec++) {
        build(codec);
        ck_assert_int_eq(admit(7), KAFKA_NONE);
        ck_assert_int_eq(reseal_and_validate(), KAFKA_NONE);
        ck_assert_ptr_eq(batch.body.data, wire.data + BATCH_HEADER_SIZE);
    }
}
END_TEST

START_TEST(a_partition_takes_exactly_one_batch_of_format_2)
{
    ck_assert_int_eq(admit(9), KAFKA_INVALID_RECORD);
    build(COMPRESSION_ZSTD);
    ck_assert_int_eq(admit(6), KAFKA_UNSUPPORTED_COMPRESSION_TYPE);
    size_t size = wire.size--;
    ck_assert_int_eq(admit(9), KAFKA_INVALID_RECORD);
    wire.size++;
    char *second = buffer_extend(&wire, size);
    memcpy(second, wire.data, size);
    ck_assert_int_eq(admit(9), KAFKA_INVALID_RECORD);
    wire.size = size;
    wire.data[16] = 1;
    ck_assert_int_eq(admit(9), KAFKA_INVALID_RECORD);
    wire.data[16] = 3;
    ck_assert_int_eq(admit(9), KAFKA_CORRUPT_MESSAGE);
}
END_TEST

START_TEST(size_is_checked_before_the_crc)
{
    build(COMPRESSION_NONE);
    batch.header.crc++;
    ck_assert(!batch_validate(&batch, &rules, &(size_t){}, &arena, &refusal));
    ck_assert_int_eq(refusal.error, KAFKA_CORRUPT_MESSAGE);
    rules.max_message_bytes = (int32_t)wire.size - 1;
    ck_assert(!batch_validate(&batch, &rules, &(size_t){}, &arena, &refusal));
    ck_assert_int_eq(refusal.error, KAFKA_MESSAGE_TOO_LARGE);
}
END_TEST

START_TEST(a_header_must_agree_with_its_records)
{
    build(COMPRESSION_GZIP);
    const struct batch_header good = batch.header;
    struct batch_header bad[] = {good, good, good, good, good, good};
    bad[0].base_offset = 1;
    bad[1].last_offset_delta = 3;
    bad[2].attributes |= BATCH_CONTROL;
    bad[3].producer_id = 7;
    bad[4].record_count = (bad[4].last_offset_delta = 1) + 1;
    bad[5].record_count = (bad[5].last_offset_delta = 3) + 1;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        batch.header = bad[i];
        ck_assert_int_eq(reseal_and_validate(), KAFKA_INVALID_RECORD);
    }
}
END_TEST

START_TEST(records_cut_short_anywhere_are_invalid)
{
    build(COMPRESSION_NONE);
    while (batch.body.size-- > 0)
        ck_assert_int_eq(reseal_and_validate(), KAFKA_INVALID_RECORD);
}
END_TEST

START_TEST(bad_records_are_named)
{
    build(COMPRESSION_LZ4);
    rules.compacted = true;
    ck_assert_int_eq(reseal_and_validate(), KAFKA_INVALID_RECORD);
    ck_assert_uint_eq(refusal.record_error_count, 1);
    ck_assert_int_eq(refusal.record_errors[0].batch_index, 1);
    assert_bytes(refusal.record_errors[0].message,
                 "Compacted topic cannot accept message without key in topic partition orders-2");

    rules.timestamp_before_max_ms = 4;
    ck_assert_int_eq(reseal_and_validate(), KAFKA_INVALID_TIMESTAMP);
    ck_assert_uint_eq(refusal.record_error_count, 3);
    ck_assert_int_eq(refusal.record_errors[2].batch_index, 2);
}
END_TEST

START_TEST(the_largest_timestamp_is_repaired_or_replaced)
{
    build(COMPRESSION_SNAPPY);
    batch.header.max_timestamp = NO_TIMESTAMP;
    ck_assert_int_eq(reseal_and_validate(), KAFKA_NONE);
    ck_assert_int_eq(batch.header.max_timestamp, NOW + 7);
    ck_assert(batch_is_intact(&batch));

    rules.log_append_time = true;
    rules.timestamp_after_max_ms = 0;
    ck_assert_int_eq(reseal_and_validate(), KAFKA_NONE);
    ck_assert_int_eq(record_at(2).timestamp, NOW);
    ck_assert(batch_is_intact(&batch));
    ck_assert_int_eq(reseal_and_validate(), KAFKA_INVALID_TIMESTAMP);
}
END_TEST

START_TEST(a_topic_may_impose_its_codec)
{
    rules.recompress = true;
    for (rules.codec = 0; rules.codec < COMPRESSION_COUNT; rules.codec++) {
        build(COMPRESSION_GZIP);
        batch.header.attributes |= BATCH_TRANSACTIONAL;
        batch.header.producer_id = batch.header.base_sequence = 9;
        ck_assert_int_eq(reseal_and_validate(), KAFKA_NONE);
        ck_assert_int_eq(batch.header.attributes, rules.codec | BATCH_TRANSACTIONAL);
        ck_assert_int_eq(batch.header.base_sequence, 9);
        ck_assert(batch_is_intact(&batch));
        assert_bytes(record_at(2).key, "c");
    }
}
END_TEST

START_TEST(expansion_is_capped)
{
    build(COMPRESSION_ZSTD);
    rules.max_unpacked_record_bytes = 10;
    ck_assert_int_eq(reseal_and_validate(), KAFKA_INVALID_RECORD);
    rules.max_unpacked_bytes = 20;
    ck_assert_int_eq(reseal_and_validate(), KAFKA_INVALID_RECORD);
    assert_bytes(refusal.message,
                 "The batch expands to more than 20 bytes (max.decompressed.batch.bytes).");
}
END_TEST

static bool is_from(void *offset, const struct record_reader *, const struct record *record)
{
    return record->offset >= *(int64_t *)offset;
}

static int32_t filter_from(int64_t offset, int64_t delete_horizon_ms)
{
    struct buffer out = {0};
    int32_t kept = batch_filter(&batch, is_from, &offset, delete_horizon_ms, &out);
    buffer_free(&wire);
    wire = out;
    take_batch();
    return kept;
}

START_TEST(filtering_keeps_offsets_and_timestamps)
{
    build(COMPRESSION_LZ4);
    batch.header.base_offset = 100;
    ck_assert_int_eq(filter_from(102, NOW + 5000), 1);
    ck_assert_int_eq(batch.header.attributes, COMPRESSION_LZ4 | BATCH_DELETE_HORIZON);
    ck_assert_int_eq(batch.header.max_timestamp, NOW - 300);
    ck_assert_int_eq(record_at(0).offset, 102);
    ck_assert_int_eq(record_at(0).timestamp, NOW - 300);

    ck_assert_int_eq(filter_from(0, NOW + 9000), 1);
    ck_assert_int_eq(batch.header.base_timestamp, NOW + 5000);
    ck_assert_int_eq(filter_from(103, NO_TIMESTAMP), 0);
    ck_assert_int_eq(batch_last_offset(&batch.header), 102);
}
END_TEST

START_TEST(a_marker_has_kafkas_layout)
{
    char body[MARKER_BODY_SIZE];
    batch = marker_build(&(struct marker){7, 3, 258, true}, NOW, body);
    ck_assert_uint_eq(batch_size(&batch.header), 78);
    ck_assert_mem_eq(body, "\x20\0\0\0\x08\0\0\0\1\x0c\0\0\0\0\1\2\0", MARKER_BODY_SIZE);
    struct marker marker;
    ck_assert(marker_parse(&batch, &marker));
    ck_assert(marker.committed && marker.producer_id == 7 && marker.coordinator_epoch == 258);
    build(COMPRESSION_NONE);
    ck_assert(!marker_parse(&batch, &marker));
}
END_TEST

RUN_TESTS(set_up, tear_down, records_come_back_as_built_under_every_codec,
          a_good_batch_is_stored_from_the_requests_own_bytes,
          a_partition_takes_exactly_one_batch_of_format_2, size_is_checked_before_the_crc,
          a_header_must_agree_with_its_records, records_cut_short_anywhere_are_invalid,
          bad_records_are_named, the_largest_timestamp_is_repaired_or_replaced,
          a_topic_may_impose_its_codec, expansion_is_capped, filtering_keeps_offsets_and_timestamps,
          a_marker_has_kafkas_layout)
