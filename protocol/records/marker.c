#include "protocol/records/marker.h"

#include "protocol/records/builder.h"

/* The key is a version and a type; the value is a version and the coordinator's epoch. */
constexpr int KEY_SIZE = 4;
constexpr int VALUE_SIZE = 6;
constexpr int ABORT_TYPE = 0;
constexpr int COMMIT_TYPE = 1;

struct batch marker_build(const struct marker *marker, int64_t timestamp,
                          char body[static MARKER_BODY_SIZE])
{
    struct batch_header header = batch_builder_new().header;
    header.attributes = BATCH_TRANSACTIONAL | BATCH_CONTROL;
    header.last_offset_delta = 0;
    header.base_timestamp = header.max_timestamp = timestamp;
    header.producer_id = marker->producer_id;
    header.producer_epoch = marker->producer_epoch;
    header.record_count = 1;

    char key[KEY_SIZE] = {0};
    char value[VALUE_SIZE] = {0};
    store_be16(key + 2, marker->committed ? COMMIT_TYPE : ABORT_TYPE);
    store_be32(value + 2, marker->coordinator_epoch);
    const struct record record = {
        .timestamp = timestamp, .key = {key, KEY_SIZE}, .value = {value, VALUE_SIZE}};
    /* The record fills the body exactly, so this buffer never grows. */
    struct buffer encoded = {.data = body, .capacity = MARKER_BODY_SIZE};
    record_append(&encoded, &header, &record);

    struct batch batch = {header, buffer_bytes(&encoded)};
    batch_seal(&batch);
    return batch;
}

bool marker_parse(const struct batch *batch, struct marker *marker)
{
    if (!batch_has(&batch->header, BATCH_CONTROL) ||
        batch_codec(&batch->header) != COMPRESSION_NONE)
        return false;

    struct record_reader reader;
    struct record record;
    record_reader_open(&reader, batch, 0); /* Uncompressed, so it needs no closing. */
    if (!record_reader_next(&reader, &record) || record.key.size < KEY_SIZE ||
        record.value.size < VALUE_SIZE)
        return false;

    int16_t type = load_be16(record.key.data + 2);
    *marker = (struct marker){
        .producer_id = batch->header.producer_id,
        .producer_epoch = batch->header.producer_epoch,
        .coordinator_epoch = load_be32(record.value.data + 2),
        .committed = type == COMMIT_TYPE,
    };
    return type == COMMIT_TYPE || type == ABORT_TYPE;
}
