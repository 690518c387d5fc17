#include "protocol/records/validate.h"

#include <inttypes.h>

#include "protocol/records/builder.h"

constexpr int MAGIC_AT = 16;
constexpr int LEAST_LENGTH_OF_ANY_FORMAT = 14;
constexpr int FIRST_VERSION_WITH_ZSTD = 7;
/* A compressed batch can hold millions of bad records; the reply lists this many. */
constexpr int MOST_RECORD_ERRORS = 10000;
constexpr int RECORD_ERRORS_IN_MESSAGE = 3;
constexpr int ORDINARY_EXPANSION = 32;

static bool refuse(struct batch_refusal *refusal, enum kafka_error error)
{
    *refusal = (struct batch_refusal){.error = error};
    return false;
}

static bool refuse_saying(struct batch_refusal *refusal, enum kafka_error error,
                          struct bytes message)
{
    *refusal = (struct batch_refusal){.error = error, .message = message};
    return false;
}

/* The size of the batch at the front, in any format; 0 if it is cut short, -1 if it is nonsense. */
static int64_t framed_size(const char *data, size_t size)
{
    if (size < BATCH_PREFIX_SIZE)
        return 0;
    int32_t length = load_be32(data + BATCH_PREFIX_SIZE - 4);
    if (length < LEAST_LENGTH_OF_ANY_FORMAT)
        return -1;
    if (size > MAGIC_AT && (uint8_t)data[MAGIC_AT] > BATCH_MAGIC)
        return -1;
    return (size_t)length <= size - BATCH_PREFIX_SIZE ? (int64_t)length + BATCH_PREFIX_SIZE : 0;
}

/* Why framed_size() found nonsense. */
static struct bytes describe_nonsense(const char *data, struct arena *arena)
{
    int32_t length = load_be32(data + BATCH_PREFIX_SIZE - 4);
    if (length >= LEAST_LENGTH_OF_ANY_FORMAT)
        return arena_printf(arena, "Invalid magic found in record: %d", (int8_t)data[MAGIC_AT]);
    return arena_printf(arena, "Record size %d is less than the minimum record overhead (%d)",
                        length, LEAST_LENGTH_OF_ANY_FORMAT);
}

bool batch_admit(struct bytes records, int16_t produce_version, struct arena *arena,
                 struct batch *batch, struct batch_refusal *refusal)
{
    int64_t size = framed_size(records.data, records.size);
    if (size < 0)
        return refuse_saying(refusal, KAFKA_CORRUPT_MESSAGE,
                             describe_nonsense(records.data, arena));
    if (size == 0 || records.data[MAGIC_AT] != BATCH_MAGIC)
        return refuse(refusal, KAFKA_INVALID_RECORD);
    if (size < BATCH_HEADER_SIZE)
        return refuse(refusal, KAFKA_CORRUPT_MESSAGE);

    batch->header = batch_header_load(records.data);
    batch->body = (struct bytes){records.data + BATCH_HEADER_SIZE, size - BATCH_HEADER_SIZE};
    if (batch_codec(&batch->header) == COMPRESSION_ZSTD &&
        produce_version < FIRST_VERSION_WITH_ZSTD)
        return refuse(refusal, KAFKA_UNSUPPORTED_COMPRESSION_TYPE);

    /* Kafka drops the beginning of a second batch without a word. */
    int64_t next_size = framed_size(records.data + size, records.size - size);
    if (next_size != 0)
        return refuse(refusal, next_size < 0 ? KAFKA_CORRUPT_MESSAGE : KAFKA_INVALID_RECORD);
    return true;
}

static enum kafka_error check_header(const struct batch *batch, const struct batch_rules *rules)
{
    const struct batch_header *header = &batch->header;
    if (header->base_offset != 0)
        return KAFKA_INVALID_RECORD;
    if ((int64_t)batch_size(header) > rules->max_message_bytes)
        return KAFKA_MESSAGE_TOO_LARGE;
    if (!batch_is_intact(batch))
        return KAFKA_CORRUPT_MESSAGE;
    if (header->record_count <= 0 || header->record_count - 1 != header->last_offset_delta ||
        batch_has(header, BATCH_CONTROL) || (header->producer_id >= 0 && header->base_sequence < 0))
        return KAFKA_INVALID_RECORD;
    return KAFKA_NONE;
}

/* One pass over a batch's records. */
struct inspection {
    const struct batch_rules *rules;
    struct arena *arena;
    bool claims_append_time;
    int64_t earliest_ms;
    int64_t latest_ms;

    int64_t max_timestamp;
    bool is_misnumbered;
    size_t largest_record;
    struct record_error *errors;
    size_t error_count; /* Including those past MOST_RECORD_ERRORS. */
    bool has_bad_timestamp;
};

enum record_fault {
    NO_FAULT,
    MISSING_KEY,
    TIMESTAMP_OUT_OF_RANGE,
    WRONG_TIMESTAMP_TYPE,
};

static enum record_fault find_fault(const struct inspection *inspection,
                                    const struct record *record)
{
    if (inspection->rules->compacted && bytes_is_null(record->key))
        return MISSING_KEY;
    if (inspection->rules->log_append_time || record->timestamp == NO_TIMESTAMP)
        return inspection->claims_append_time ? WRONG_TIMESTAMP_TYPE : NO_FAULT;
    if (record->timestamp < inspection->earliest_ms || record->timestamp > inspection->latest_ms)
        return TIMESTAMP_OUT_OF_RANGE;
    return NO_FAULT;
}

static struct bytes describe_fault(const struct inspection *inspection, enum record_fault fault,
                                   const struct record *record)
{
    const struct batch_rules *rules = inspection->rules;
    if (fault == MISSING_KEY) {
        return arena_printf(
            inspection->arena,
            "Compacted topic cannot accept message without key in topic partition %.*s-%d",
            BYTES_ARGS(rules->topic), rules->partition);
    }
    if (fault == TIMESTAMP_OUT_OF_RANGE) {
        return arena_printf(
            inspection->arena,
            "Timestamp %" PRId64 " of message with offset %" PRId64
            " is out of range. The timestamp should be within [%" PRId64 ", %" PRId64 "]",
            record->timestamp, record->offset, inspection->earliest_ms, inspection->latest_ms);
    }
    return arena_printf(inspection->arena,
                        "Invalid timestamp type in message DefaultRecord(offset=%" PRId64
                        ", timestamp=%" PRId64 ", key=%zu bytes, value=%zu bytes). Producer should "
                        "not set timestamp type to LogAppendTime.",
                        record->offset, record->timestamp, record->key.size, record->value.size);
}

static void note_fault(struct inspection *inspection, enum record_fault fault, int32_t index,
                       const struct record *record)
{
    inspection->has_bad_timestamp |= fault != MISSING_KEY;
    size_t count = inspection->error_count++;
    if (count >= MOST_RECORD_ERRORS)
        return;
    if ((count & (count - 1)) == 0) {
        struct record_error *larger =
            arena_calloc(inspection->arena, MAX(2 * count, 1), sizeof *larger);
        if (inspection->errors != NULL)
            memcpy(larger, inspection->errors, count * sizeof *larger);
        inspection->errors = larger;
    }
    inspection->errors[count] =
        (struct record_error){index, describe_fault(inspection, fault, record)};
}

static struct inspection inspect(struct record_reader *reader, const struct batch_rules *rules,
                                 struct arena *arena)
{
    struct inspection inspection = {
        .rules = rules,
        .arena = arena,
        .claims_append_time = batch_has(&reader->header, BATCH_LOG_APPEND_TIME),
        .earliest_ms = rules->now_ms - rules->timestamp_before_max_ms,
        .latest_ms = rules->now_ms + MIN(rules->timestamp_after_max_ms, INT64_MAX - rules->now_ms),
        .max_timestamp = NO_TIMESTAMP,
    };
    struct record record;
    for (int32_t index = 0; record_reader_next(reader, &record); index++) {
        enum record_fault fault = find_fault(&inspection, &record);
        if (__builtin_expect(fault != NO_FAULT, false))
            note_fault(&inspection, fault, index, &record);
        inspection.max_timestamp = MAX(inspection.max_timestamp, record.timestamp);
        inspection.largest_record = MAX(inspection.largest_record, record.encoded_size);
        inspection.is_misnumbered |= record.offset != index;
    }
    return inspection;
}

static bool refuse_records(const struct inspection *inspection, struct batch_refusal *refusal)
{
    struct buffer text = {0};
    buffer_printf(&text, "One or more records have been rejected due to ");
    if (inspection->has_bad_timestamp) {
        buffer_printf(&text, "invalid timestamp");
    } else {
        buffer_printf(&text,
                      "%zu record errors in total, and only showing the first three errors at "
                      "most: [",
                      inspection->error_count);
        for (size_t i = 0; i < MIN(inspection->error_count, RECORD_ERRORS_IN_MESSAGE); i++) {
            const struct record_error *error = &inspection->errors[i];
            buffer_printf(&text, "%sRecordError(batchIndex=%d, message='%.*s')", i > 0 ? ", " : "",
                          error->batch_index, BYTES_ARGS(error->message));
        }
        buffer_printf(&text, "]");
    }
    *refusal = (struct batch_refusal){
        .error = inspection->has_bad_timestamp ? KAFKA_INVALID_TIMESTAMP : KAFKA_INVALID_RECORD,
        .message = arena_copy(inspection->arena, buffer_bytes(&text)),
        .record_errors = inspection->errors,
        .record_error_count = MIN(inspection->error_count, MOST_RECORD_ERRORS),
    };
    buffer_free(&text);
    return false;
}

/* Encodes the records again, numbered from 0 and packed with `codec`. */
static bool rewrite(struct batch *batch, enum compression codec, size_t most_bytes,
                    struct arena *arena)
{
    struct buffer out = {};
    bool fits = batch_repack(batch, codec, most_bytes, &out) && out.size <= most_bytes;
    struct bytes rewritten = fits ? arena_copy(arena, buffer_bytes(&out)) : NULL_BYTES;
    buffer_free(&out);
    return batch_next(&rewritten, batch);
}

/* Some clients leave the largest timestamp unset, yet retention and time lookups rely on it. */
static void stamp(struct batch *batch, const struct batch_rules *rules, int64_t max_timestamp)
{
    struct batch_header *header = &batch->header;
    if (rules->log_append_time)
        max_timestamp = rules->now_ms;
    bool has_right_type = batch_has(header, BATCH_LOG_APPEND_TIME) == rules->log_append_time;
    if (has_right_type && header->max_timestamp == max_timestamp)
        return;
    if (!has_right_type)
        header->attributes ^= BATCH_LOG_APPEND_TIME;
    header->max_timestamp = max_timestamp;
    batch_seal(batch);
}

static bool validate_records(struct batch *batch, const struct inspection *inspection,
                             struct batch_refusal *refusal)
{
    const struct batch_rules *rules = inspection->rules;
    enum compression codec = batch_codec(&batch->header);
    if (codec != COMPRESSION_NONE && rules->max_unpacked_record_bytes > 0 &&
        inspection->largest_record > (size_t)rules->max_unpacked_record_bytes)
        return refuse(refusal, KAFKA_INVALID_RECORD);
    if (inspection->error_count > 0)
        return refuse_records(inspection, refusal);

    enum compression wanted = rules->recompress ? rules->codec : codec;
    if ((wanted != codec || inspection->is_misnumbered) &&
        !rewrite(batch, wanted, rules->max_message_bytes, inspection->arena))
        return refuse(refusal, KAFKA_MESSAGE_TOO_LARGE);
    stamp(batch, rules, inspection->max_timestamp);
    return true;
}

static bool refuse_damage(struct record_reader *reader, const struct batch_rules *rules,
                          struct arena *arena, struct batch_refusal *refusal)
{
    /* A fault in the packing comes before one in the records. */
    while (record_reader_take(reader, SIZE_MAX).size > 0)
        continue;
    if (reader->unpacker.result == UNPACK_DONE)
        return refuse(refusal, KAFKA_INVALID_RECORD);
    /* Kafka has no better code for this, and CORRUPT_MESSAGE would make clients retry. */
    if (reader->unpacker.result == UNPACK_DAMAGED)
        return refuse_saying(refusal, KAFKA_UNKNOWN_SERVER_ERROR,
                             arena_printf(arena, "The batch cannot be decompressed (codec: %s).",
                                          compression_name(batch_codec(&reader->header))));
    bool is_alone = reader->unpacker.limit == rules->max_unpacked_bytes;
    return refuse_saying(
        refusal, is_alone ? KAFKA_INVALID_RECORD : KAFKA_REQUEST_TIMED_OUT,
        arena_printf(arena, "The %s expands to more than %zu bytes (max.decompressed.batch.bytes).",
                     is_alone ? "batch" : "request", rules->max_unpacked_bytes));
}

bool batch_validate(struct batch *batch, const struct batch_rules *rules, size_t *expansion,
                    struct arena *arena, struct batch_refusal *refusal)
{
    enum kafka_error error = check_header(batch, rules);
    if (error != KAFKA_NONE)
        return refuse(refusal, error);

    size_t most = rules->max_unpacked_bytes, ordinary = ORDINARY_EXPANSION * batch->body.size;
    struct record_reader reader;
    record_reader_open(&reader, batch, MIN(most - MIN(*expansion, most) + ordinary, most));
    struct inspection inspection = inspect(&reader, rules, arena);
    bool is_whole = !reader.damaged || refuse_damage(&reader, rules, arena, refusal);
    size_t unpacked = record_reader_close(&reader);
    *expansion += unpacked - MIN(ordinary, unpacked);
    return is_whole && validate_records(batch, &inspection, refusal);
}
