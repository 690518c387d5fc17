#include "protocol/records/record.h"

/* Once a read fails, every later one does too, so callers check only at the end. */
struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

#define INLINED __attribute__((always_inline)) static inline

INLINED struct cursor cursor_over(struct bytes bytes)
{
    const uint8_t *start = (const uint8_t *)(bytes.data != NULL ? bytes.data : "");
    return (struct cursor){.at = start, .end = start + bytes.size};
}

INLINED struct bytes cursor_rest(const struct cursor *cursor)
{
    return (struct bytes){(const char *)cursor->at, (size_t)(cursor->end - cursor->at)};
}

INLINED void fail(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->failed = true;
}

INLINED uint64_t read_unsigned(struct cursor *cursor, int bits)
{
    if (__builtin_expect(cursor->at < cursor->end && *cursor->at < 0x80, true))
        return *cursor->at++;
    uint64_t value = 0;
    for (int shift = 0; shift < bits && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    fail(cursor);
    return 0;
}

INLINED int32_t read_varint(struct cursor *cursor)
{
    uint32_t zigzag = (uint32_t)read_unsigned(cursor, 32);
    return (int32_t)((zigzag >> 1) ^ -(zigzag & 1));
}

INLINED int64_t read_varlong(struct cursor *cursor)
{
    uint64_t zigzag = read_unsigned(cursor, 64);
    return (int64_t)((zigzag >> 1) ^ -(zigzag & 1));
}

/* Any negative size means null. */
INLINED struct bytes read_bytes(struct cursor *cursor)
{
    int32_t size = read_varint(cursor);
    if (size < 0)
        return NULL_BYTES;
    if (size > cursor->end - cursor->at) {
        fail(cursor);
        return NULL_BYTES;
    }
    cursor->at += size;
    return (struct bytes){(const char *)cursor->at - size, (size_t)size};
}

bool record_next_header(struct bytes *headers, struct record_header *header)
{
    struct cursor cursor = cursor_over(*headers);
    header->key = read_bytes(&cursor);
    header->value = read_bytes(&cursor);
    *headers = cursor_rest(&cursor);
    return !cursor.failed && !bytes_is_null(header->key);
}

static bool headers_are_whole(struct bytes headers, int32_t count)
{
    struct record_header header;
    while (count > 0 && record_next_header(&headers, &header))
        count--;
    return count == 0 && headers.size == 0;
}

/* Clients choose both terms, and Java's sums wrap. */
static int64_t wrapping_add(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

INLINED bool parse_record(struct bytes encoded, const struct batch_header *header,
                          struct record *record)
{
    if (encoded.size == 0)
        return false;
    struct cursor cursor = cursor_over(encoded);
    cursor.at++; /* The record's attributes, of which there are none. */
    record->timestamp = wrapping_add(header->base_timestamp, read_varlong(&cursor));
    if (batch_has(header, BATCH_LOG_APPEND_TIME))
        record->timestamp = header->max_timestamp;
    record->offset = wrapping_add(header->base_offset, read_varint(&cursor));
    record->key = read_bytes(&cursor);
    record->value = read_bytes(&cursor);
    record->header_count = read_varint(&cursor);
    record->headers = cursor_rest(&cursor);
    record->encoded_size = encoded.size;
    if (cursor.failed)
        return false;
    return record->header_count == 0 ? record->headers.size == 0
                                     : headers_are_whole(record->headers, record->header_count);
}

enum unpack_result record_reader_open(struct record_reader *reader, const struct batch *batch,
                                      size_t limit, struct buffer *scratch)
{
    *reader = (struct record_reader){
        .header = batch->header, .rest = batch->body, .records_left = batch->header.record_count};
    enum compression codec = batch_codec(&batch->header);
    if (codec == COMPRESSION_NONE)
        return UNPACK_DONE;

    scratch->size = 0;
    enum unpack_result result = compression_unpack(codec, batch->body, limit, scratch);
    reader->rest = buffer_bytes(scratch);
    reader->damaged = result != UNPACK_DONE;
    return result;
}

bool record_reader_next(struct record_reader *reader, struct record *record)
{
    if (reader->records_left <= 0 || reader->damaged) {
        reader->damaged |= reader->records_left != 0 || reader->rest.size > 0;
        return false;
    }
    struct cursor cursor = cursor_over(reader->rest);
    if (!parse_record(read_bytes(&cursor), &reader->header, record)) {
        reader->damaged = true;
        return false;
    }
    reader->rest = cursor_rest(&cursor);
    reader->records_left--;
    return true;
}

static uint64_t zigzag_of(int64_t value)
{
    return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static size_t size_of_varint(int64_t value)
{
    int bits = 64 - __builtin_clzll(zigzag_of(value) | 1);
    return (size_t)(bits + 6) / 7;
}

static void append_varint(struct buffer *out, int64_t value)
{
    char *at = buffer_extend(out, size_of_varint(value));
    uint64_t rest = zigzag_of(value);
    for (; rest >= 0x80; rest >>= 7)
        *at++ = (char)(rest | 0x80);
    *at = (char)rest;
}

static int64_t stated_size(struct bytes bytes)
{
    return bytes_is_null(bytes) ? -1 : (int64_t)bytes.size;
}

static size_t size_of_bytes(struct bytes bytes)
{
    return size_of_varint(stated_size(bytes)) + bytes.size;
}

static void append_bytes(struct buffer *out, struct bytes bytes)
{
    append_varint(out, stated_size(bytes));
    buffer_append(out, bytes.data, bytes.size);
}

void record_append_header(struct buffer *headers, struct record_header header)
{
    append_bytes(headers, header.key);
    append_bytes(headers, header.value);
}

void record_append(struct buffer *body, const struct batch_header *header,
                   const struct record *record)
{
    int64_t timestamp_delta = (int64_t)((uint64_t)record->timestamp - header->base_timestamp);
    int32_t offset_delta = (int32_t)((uint64_t)record->offset - header->base_offset);
    size_t size = 1 + size_of_varint(timestamp_delta) + size_of_varint(offset_delta) +
                  size_of_bytes(record->key) + size_of_bytes(record->value) +
                  size_of_varint(record->header_count) + record->headers.size;

    append_varint(body, (int64_t)size);
    *buffer_extend(body, 1) = 0;
    append_varint(body, timestamp_delta);
    append_varint(body, offset_delta);
    append_bytes(body, record->key);
    append_bytes(body, record->value);
    append_varint(body, record->header_count);
    buffer_append(body, record->headers.data, record->headers.size);
}
