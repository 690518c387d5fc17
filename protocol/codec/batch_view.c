#include "protocol/codec/batch_view.h"

#include <snappy-c.h>

#include "protocol/records/marker.h"
#include "protocol/records/record.h"

constexpr int AS_IS_CORRECT = -2;
constexpr int RECORD_COST =
    128; /* What each record or header takes from the budget, besides its bytes. */

static void open_record(struct batch_view *view, const struct record *record, struct arena *arena)
{
    struct batch_view_record *opened = batch_view_record_add(arena, &view->records);
    struct bytes headers = arena_copy(arena, record->headers);
    struct record_header header;

    opened->offset = record->offset;
    opened->timestamp = record->timestamp;
    opened->key = arena_copy(arena, record->key);
    opened->value = arena_copy(arena, record->value);
    while (record_next_header(&headers, &header))
        *batch_view_header_add(arena, &opened->headers) =
            (struct batch_view_header){.key = header.key, .value = header.value};
}

static void open_body(struct batch_view *view, const struct batch *batch, size_t *budget,
                      struct arena *arena)
{
    struct record_reader reader;
    struct record record;
    struct marker marker;
    bool is_packed = batch_codec(&batch->header) != COMPRESSION_NONE;
    size_t cost = 0;

    record_reader_open(&reader, batch, *budget);
    reader.most_held_bytes = *budget;
    while (record_reader_next(&reader, &record)) {
        cost += is_packed ? RECORD_COST * (1 + (size_t)record.header_count) : 0;
        if (cost + reader.unpacker.produced > *budget)
            break;
        open_record(view, &record, arena);
    }
    cost += record_reader_close(&reader);
    if (cost > *budget || reader.unpacker.result > UNPACK_DONE)
        view->records.count = 0;
    if (cost > *budget || reader.damaged)
        view->payload = batch->body;
    else if (marker_parse(batch, &marker))
        view->marker = marker.committed ? BYTES("commit") : BYTES("abort");
    *budget -= MIN(cost, *budget);
}

struct batch_view_array batch_views_open(struct bytes stream, size_t *budget, struct arena *arena)
{
    struct batch_view_array views = {0};
    struct batch batch;

    while (batch_next(&stream, &batch)) {
        const struct batch_header *header = &batch.header;
        enum compression codec = batch_codec(header);
        struct batch_view *view = batch_view_add(arena, &views);

        *view = (struct batch_view){
            .base_offset = header->base_offset,
            .leader_epoch = header->leader_epoch,
            .magic = header->magic,
            .codec = codec < COMPRESSION_COUNT ? bytes_of(compression_name(codec))
                                               : arena_printf(arena, "%d", codec),
            .log_append_time = batch_has(header, BATCH_LOG_APPEND_TIME),
            .transactional = batch_has(header, BATCH_TRANSACTIONAL),
            .control = batch_has(header, BATCH_CONTROL),
            .producer_id = header->producer_id,
            .producer_epoch = header->producer_epoch,
            .base_sequence = header->base_sequence,
            .record_count = header->record_count,
            .last_offset_delta = header->last_offset_delta,
            .base_timestamp = header->base_timestamp,
            .max_timestamp = header->max_timestamp,
            .length = header->length,
            .bad_crc = !batch_is_intact(&batch),
        };
        open_body(view, &batch, budget, arena);
    }
    return views;
}

static int64_t given_or(int64_t given, int64_t correct)
{
    return given == AS_IS_CORRECT ? correct : given;
}

static bool is_xerial(const struct batch_view *view)
{
    return bytes_equal(view->codec, BYTES("xerial"));
}

static bool parse_codec(const struct batch_view *view, enum compression *codec)
{
    struct bytes name = view->codec;

    if (name.size == 0)
        *codec = COMPRESSION_NONE;
    else if (name.size == 1 && name.data[0] >= '0' && name.data[0] <= '0' + BATCH_CODEC_MASK)
        *codec = (enum compression)(name.data[0] - '0');
    else
        return compression_parse(is_xerial(view) ? BYTES("snappy") : name, codec);
    return true;
}

static struct batch_header build_header(const struct batch_view *view, enum compression codec)
{
    int32_t count = MAX(view->records.count, 0);
    int64_t first = count > 0 ? view->records.items[0].timestamp : NO_TIMESTAMP;
    int64_t latest = first;

    for (int32_t i = 1; i < count; i++)
        latest = MAX(latest, view->records.items[i].timestamp);
    return (struct batch_header){
        .base_offset = view->base_offset,
        .leader_epoch = view->leader_epoch,
        .magic = view->magic,
        .attributes = (int16_t)(codec | (view->log_append_time ? BATCH_LOG_APPEND_TIME : 0) |
                                (view->transactional ? BATCH_TRANSACTIONAL : 0) |
                                (view->control ? BATCH_CONTROL : 0)),
        .last_offset_delta = (int32_t)given_or(view->last_offset_delta, count - 1),
        .base_timestamp = given_or(view->base_timestamp, first),
        .max_timestamp = given_or(view->max_timestamp, latest),
        .producer_id = view->producer_id,
        .producer_epoch = view->producer_epoch,
        .base_sequence = view->base_sequence,
        .record_count = (int32_t)given_or(view->record_count, count),
    };
}

static void build_records(const struct batch_view *view, const struct batch_header *header,
                          struct buffer *out)
{
    struct buffer headers = {0};

    for (int32_t i = 0; i < view->records.count; i++) {
        struct batch_view_record *given = &view->records.items[i];
        headers.size = 0;
        FOR_EACH (each, given->headers)
            record_append_header(&headers, (struct record_header){each->key, each->value});
        struct record record = {
            .offset = given_or(given->offset, view->base_offset + i),
            .timestamp = given->timestamp,
            .key = given->key,
            .value = given->value,
            .header_count = MAX(given->headers.count, 0),
            .headers = buffer_bytes(&headers),
        };
        record_append(out, header, &record);
    }
    buffer_free(&headers);
}

/* The broker's own snappy is Java's stream, and several clients send a bare block instead. */
static void pack(const struct batch_view *view, enum compression codec, struct bytes plain,
                 struct buffer *out)
{
    if (codec != COMPRESSION_SNAPPY || is_xerial(view)) {
        compression_pack(codec < COMPRESSION_COUNT ? codec : COMPRESSION_NONE, plain, out);
        return;
    }
    size_t size = snappy_max_compressed_length(plain.size);
    snappy_compress(plain.data, plain.size, buffer_reserve(out, size), &size);
    out->size += size;
}

bool batch_view_build(const struct batch_view *view, struct buffer *out, struct problem *problem)
{
    struct buffer plain = {0};
    struct buffer packed = {0};
    enum compression codec;

    if (!parse_codec(view, &codec))
        return problem_set(problem, "codec must be none, gzip, snappy, xerial, lz4, zstd or 0-7");
    struct batch batch = {.header = build_header(view, codec), .body = view->payload};
    if (bytes_is_null(view->payload)) {
        build_records(view, &batch.header, &plain);
        pack(view, codec, buffer_bytes(&plain), &packed);
        batch.body = buffer_bytes(&packed);
    }
    batch_seal(&batch);
    batch.header.crc ^= view->bad_crc;
    batch.header.length = (int32_t)given_or(view->length, batch.header.length);
    batch_append_to(&batch, out);
    buffer_free(&plain);
    buffer_free(&packed);
    return true;
}
