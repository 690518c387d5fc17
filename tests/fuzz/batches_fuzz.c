/* Produced batches under each codec. What validation accepts must then be readable. */
#include "protocol/codec/json.h"
#include "protocol/records/builder.h"
#include "protocol/records/marker.h"
#include "protocol/records/validate.h"
#include "tests/fuzz/input.h"

#define NOW_MS 1000000

/* The rest of the input is the records, packed here and then perhaps damaged; or their packing. */
static void build(struct bytes *input, struct buffer *wire)
{
    struct batch batch = {batch_builder_new().header};
    enum compression codec = take_below(input, COMPRESSION_COUNT);
    batch.header.attributes = (int16_t)(codec | (take_byte(input) & ~BATCH_CODEC_MASK));
    batch.header.last_offset_delta = (int32_t)take_below(input, 8);
    batch.header.record_count = batch.header.last_offset_delta + 1;
    batch.header.base_timestamp = NOW_MS;
    bool is_packed_already = take_below(input, 2);
    struct bytes damage = take_bytes(input, 2 * take_below(input, 4));

    struct buffer body = {0};
    compression_pack(is_packed_already ? COMPRESSION_NONE : codec, *input, &body);
    while (damage.size > 0 && body.size > 0) {
        size_t at = take_byte(&damage) % body.size;
        body.data[at] = (char)take_byte(&damage);
    }
    batch.body = buffer_bytes(&body);
    batch_seal(&batch);
    batch_append_to(&batch, wire);
    buffer_free(&body);
}

static bool has_even_offset(void *context, const struct record_reader *reader,
                            const struct record *record)
{
    return record->offset % 2 == 0;
}

static void check_accepted(const struct batch *batch)
{
    struct buffer filtered = {0};
    int32_t kept = batch_filter(batch, has_even_offset, NULL, NOW_MS, &filtered);
    struct bytes stream = buffer_bytes(&filtered);
    struct batch rest;
    if (!batch_is_intact(batch) || kept != (batch->header.record_count + 1) / 2 ||
        !batch_next(&stream, &rest) || !batch_is_intact(&rest))
        found("an accepted batch cannot be read back");
    buffer_free(&filtered);
}

static void produce(struct bytes records, const struct batch_rules *rules)
{
    struct arena arena = {0};
    struct batch batch;
    struct batch_refusal refusal;
    if (batch_admit(records, 13, &arena, &batch, &refusal)) {
        (void)marker_parse(&batch, &(struct marker){0});
        if (batch_validate(&batch, rules, &(size_t){}, &arena, &refusal)) {
            check_accepted(&batch);
            json_decref(batches_to_json(records));
        }
    }
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(const char *)data, size};
    uint8_t mode = take_byte(&input);
    const struct batch_rules rules = {.topic = BYTES("a"),
                                      .max_message_bytes = 4000,
                                      .max_unpacked_bytes = 200000,
                                      .compacted = mode & 1,
                                      .log_append_time = mode & 2,
                                      .now_ms = NOW_MS,
                                      .timestamp_before_max_ms = mode & 4 ? INT64_MAX : 10,
                                      .timestamp_after_max_ms = mode & 4 ? INT64_MAX : 10,
                                      .recompress = mode & 8,
                                      .codec = (mode >> 4) % COMPRESSION_COUNT};
    produce(input, &rules);

    struct buffer wire = {0};
    build(&input, &wire);
    char *exact = memcpy(xmalloc(wire.size), wire.data, wire.size); /* So that overruns show. */
    produce((struct bytes){exact, wire.size}, &rules);
    free(exact);
    buffer_free(&wire);
    return 0;
}
