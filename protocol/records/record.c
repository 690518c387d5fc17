#include "protocol/records/record.h"

constexpr size_t USUAL_HELD_BYTES = 4 << 20;
/* A record's size, attributes, timestamp and offset. */
constexpr size_t LONGEST_START_SIZE = 5 + 1 + 10 + 5;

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

INLINED void parse_start(struct cursor *cursor, const struct batch_header *header,
                         struct record *record)
{
    cursor->at++; /* The record's attributes, of which there are none. */
    record->timestamp = wrapping_add(header->base_timestamp, read_varlong(cursor));
    if (batch_has(header, BATCH_LOG_APPEND_TIME))
        record->timestamp = header->max_timestamp;
    record->offset = wrapping_add(header->base_offset, read_varint(cursor));
}

INLINED bool parse_record(struct bytes encoded, const struct batch_header *header,
                          struct record *record)
{
    if (encoded.size == 0)
        return false;
    struct cursor cursor = cursor_over(encoded);
    parse_start(&cursor, header, record);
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

void record_reader_open(struct record_reader *reader, const struct batch *batch, size_t limit)
{
    enum compression codec = batch_codec(&batch->header);
    bool is_packed = codec != COMPRESSION_NONE;
    reader->header = batch->header;
    reader->rest = is_packed ? BYTES("") : batch->body;
    reader->records_left = batch->header.record_count;
    reader->damaged = false;
    reader->most_held_bytes = USUAL_HELD_BYTES;
    reader->abridged.records_left = -1;
    reader->unpacker =
        (struct unpacker){codec, batch->body, limit, is_packed ? UNPACK_MORE : UNPACK_DONE};
    if (is_packed)
        reader->unpacked = reader->abridged.kept = (struct buffer){};
}

void record_reader_free_buffers(struct record_reader *reader)
{
    unpacker_free(&reader->unpacker);
    buffer_free(&reader->unpacked);
    buffer_free(&reader->abridged.kept);
}

/* Unpacks until `size` bytes are at hand, and returns whether they are. */
static bool hold(struct record_reader *reader, size_t size)
{
    struct buffer *unpacked = &reader->unpacked;
    if (reader->rest.size < size && reader->unpacker.result == UNPACK_MORE) {
        buffer_drop_front(unpacked, unpacked->size - reader->rest.size);
        while (unpacked->size < size && unpacker_next(&reader->unpacker, unpacked))
            continue;
        reader->rest = buffer_bytes(unpacked);
    }
    return reader->rest.size >= size;
}

struct bytes record_reader_take(struct record_reader *reader, size_t most)
{
    hold(reader, MIN(most, 1));
    struct bytes taken = {reader->rest.data, MIN(most, reader->rest.size)};
    reader->rest = (struct bytes){taken.data + taken.size, reader->rest.size - taken.size};
    return taken;
}

INLINED struct cursor hold_numbers(struct record_reader *reader)
{
    if (reader->rest.size < LONGEST_START_SIZE)
        hold(reader, LONGEST_START_SIZE);
    return cursor_over(reader->rest);
}

INLINED int32_t take_varint(struct record_reader *reader)
{
    struct cursor cursor = hold_numbers(reader);
    int32_t value = read_varint(&cursor);
    reader->rest = cursor_rest(&cursor);
    reader->damaged |= cursor.failed;
    return value;
}

/* Steps past a field, keeps `most` bytes of it at most, and returns its stated size. */
INLINED int32_t pass_bytes(struct record_reader *reader, size_t most)
{
    int32_t size = take_varint(reader);
    for (size_t done = 0; done < (size_t)MAX(size, 0) && !reader->damaged;) {
        struct bytes part = record_reader_take(reader, size - done);
        buffer_append(&reader->abridged.kept, part.data, MIN(part.size, most - MIN(done, most)));
        reader->damaged = part.size == 0;
        done += part.size;
    }
    return size;
}

static bool read_abridged(struct record_reader *reader, struct record *record)
{
    struct abridgement *abridged = &reader->abridged;
    size_t most = reader->most_held_bytes;
    record->encoded_size = take_varint(reader);
    size_t end = record_reader_position(reader) + record->encoded_size;
    struct cursor cursor = hold_numbers(reader);
    if (cursor.at == cursor.end)
        return false;
    parse_start(&cursor, &reader->header, record);
    reader->rest = cursor_rest(&cursor);

    *abridged = (struct abridgement){
        reader->records_left, .fields_at = record_reader_position(reader), .kept = abridged->kept};
    abridged->fields_size = end - abridged->fields_at;
    abridged->kept.size = 0;
    int32_t key_size = pass_bytes(reader, most);
    size_t kept_key_size = abridged->kept.size;
    int32_t value_size = pass_bytes(reader, most);
    struct bytes kept = buffer_bytes(&abridged->kept);
    abridged->key_size = MAX(key_size, 0);
    abridged->value_size = MAX(value_size, 0);
    record->key = key_size < 0 ? NULL_BYTES : (struct bytes){kept.data, kept_key_size};
    record->value = value_size < 0
                        ? NULL_BYTES
                        : (struct bytes){kept.data + kept_key_size, kept.size - kept_key_size};
    record->headers = BYTES("");
    record->header_count = take_varint(reader);
    for (int32_t i = 0; i < record->header_count && !reader->damaged; i++) {
        if (pass_bytes(reader, 0) < 0)
            return false;
        pass_bytes(reader, 0);
    }
    return !cursor.failed && !reader->damaged && record->header_count >= 0 &&
           record_reader_position(reader) == end;
}

/* For a record that is not wholly at hand. */
[[gnu::noinline]] static bool unpack_next(struct record_reader *reader, struct record *record)
{
    struct cursor cursor = hold_numbers(reader);
    int32_t size = read_varint(&cursor);
    size_t whole_size = reader->rest.size - cursor_rest(&cursor).size + size;
    if (reader->unpacker.codec == COMPRESSION_NONE || size <= 0)
        return false;
    if ((size_t)size > reader->most_held_bytes)
        return read_abridged(reader, record);
    if (!hold(reader, whole_size))
        return false;
    struct bytes whole = record_reader_take(reader, whole_size);
    return parse_record((struct bytes){whole.data + whole_size - size, size}, &reader->header,
                        record);
}

[[gnu::noinline]] static bool end_reading(struct record_reader *reader)
{
    reader->damaged = reader->damaged || reader->records_left != 0 || hold(reader, 1) ||
                      reader->unpacker.result != UNPACK_DONE;
    return false;
}

bool record_reader_next(struct record_reader *reader, struct record *record)
{
    if (reader->records_left <= 0 || reader->damaged)
        return (reader->records_left != 0 || reader->rest.size > 0 ||
                reader->unpacker.result != UNPACK_DONE) &&
               end_reading(reader);
    struct cursor cursor = cursor_over(reader->rest);
    reader->records_left--;
    if (!parse_record(read_bytes(&cursor), &reader->header, record))
        return !(reader->damaged = !unpack_next(reader, record));
    reader->rest = cursor_rest(&cursor);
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

void record_append_start(struct buffer *body, const struct batch_header *header,
                         const struct record *record, size_t fields_size)
{
    int64_t timestamp_delta = (int64_t)((uint64_t)record->timestamp - header->base_timestamp);
    int32_t offset_delta = (int32_t)((uint64_t)record->offset - header->base_offset);

    append_varint(body, (int64_t)(1 + size_of_varint(timestamp_delta) +
                                  size_of_varint(offset_delta) + fields_size));
    *buffer_extend(body, 1) = 0;
    append_varint(body, timestamp_delta);
    append_varint(body, offset_delta);
}

void record_append(struct buffer *body, const struct batch_header *header,
                   const struct record *record)
{
    record_append_start(body, header, record,
                        size_of_bytes(record->key) + size_of_bytes(record->value) +
                            size_of_varint(record->header_count) + record->headers.size);
    append_bytes(body, record->key);
    append_bytes(body, record->value);
    append_varint(body, record->header_count);
    buffer_append(body, record->headers.data, record->headers.size);
}
