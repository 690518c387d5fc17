#include "protocol/records/builder.h"

struct batch_builder batch_builder_new(void)
{
    return (struct batch_builder){.header = {
                                      .leader_epoch = -1,
                                      .magic = BATCH_MAGIC,
                                      .last_offset_delta = -1,
                                      .base_timestamp = NO_TIMESTAMP,
                                      .max_timestamp = NO_TIMESTAMP,
                                      .producer_id = NO_PRODUCER_ID,
                                      .producer_epoch = NO_PRODUCER_EPOCH,
                                      .base_sequence = NO_SEQUENCE,
                                  }};
}

constexpr size_t MOST_UNPACKED_SIZE = 2 << 20;

static void pack_body(struct batch_builder *builder, bool is_last, struct buffer *out)
{
    builder->packer.codec = batch_codec(&builder->header);
    packer_add(&builder->packer, buffer_bytes(&builder->body), is_last, out);
    builder->body.size = 0;
}

static void pack_if_large(struct batch_builder *builder)
{
    if (builder->body.size >= MOST_UNPACKED_SIZE)
        pack_body(builder, false, &builder->packed);
}

static void count_record(struct batch_header *header, const struct record *record)
{
    if (header->record_count++ == 0) {
        header->max_timestamp = record->timestamp;
        if (!batch_has(header, BATCH_DELETE_HORIZON))
            header->base_timestamp = record->timestamp;
    }
    header->max_timestamp = MAX(header->max_timestamp, record->timestamp);
}

static void add_at_own_offset(struct batch_builder *builder, const struct record *record)
{
    count_record(&builder->header, record);
    record_append(&builder->body, &builder->header, record);
    pack_if_large(builder);
}

void batch_builder_add(struct batch_builder *builder, const struct record *record)
{
    struct record placed = *record;
    builder->header.last_offset_delta = builder->header.record_count;
    placed.offset = batch_last_offset(&builder->header);
    add_at_own_offset(builder, &placed);
}

static void free_builder(struct batch_builder *builder)
{
    buffer_free(&builder->body);
    buffer_free(&builder->packed);
}

void batch_builder_finish(struct batch_builder *builder, struct buffer *out)
{
    size_t start = out->size;
    buffer_extend(out, BATCH_HEADER_SIZE);
    buffer_append(out, builder->packed.data, builder->packed.size);
    pack_body(builder, true, out);
    free_builder(builder);

    size_t body_start = start + BATCH_HEADER_SIZE;
    struct batch batch = {builder->header, {out->data + body_start, out->size - body_start}};
    batch_seal(&batch);
    batch_header_store(&batch.header, out->data + start);
}

static void abandon(struct batch_builder *builder)
{
    builder->body.size = 0;
    if (builder->packer.has_begun)
        pack_body(builder, true, &builder->packed);
    free_builder(builder);
}

/* Takes records from one batch into another. */
struct copy {
    struct batch_builder builder;
    size_t most_bytes;
    struct record_reader reader;
    struct record_reader follower; /* Unpacks again what the reader has abridged. */
};

static void begin_copy(struct copy *copy, const struct batch *batch, size_t most_bytes)
{
    copy->builder = (struct batch_builder){.header = batch->header};
    copy->builder.header.record_count = 0;
    copy->most_bytes = most_bytes;
    record_reader_open(&copy->reader, batch, SIZE_MAX);
    record_reader_open(&copy->follower, batch, SIZE_MAX);
}

static bool has_room(const struct copy *copy)
{
    return copy->builder.packed.size <= copy->most_bytes;
}

static void copy_record(struct copy *copy, const struct record *record)
{
    struct batch_builder *builder = &copy->builder;
    const struct abridgement *abridged = &copy->reader.abridged;
    if (!record_reader_has_abridged(&copy->reader)) {
        add_at_own_offset(builder, record);
        return;
    }
    count_record(&builder->header, record);
    record_append_start(&builder->body, &builder->header, record, abridged->fields_size);
    size_t start = abridged->fields_at, end = start + abridged->fields_size;
    for (size_t at; (at = record_reader_position(&copy->follower)) < end && has_room(copy);) {
        struct bytes part = record_reader_take(&copy->follower, (at < start ? start : end) - at);
        copy->reader.damaged |= part.size == 0; /* The follower may lack memory for its window. */
        if (part.size == 0)
            return;
        buffer_append(&builder->body, part.data, at < start ? 0 : part.size);
        pack_if_large(builder);
    }
}

static void end_copy(struct copy *copy, bool is_wanted, struct buffer *out)
{
    record_reader_close(&copy->reader);
    record_reader_close(&copy->follower);
    if (is_wanted)
        batch_builder_finish(&copy->builder, out);
    else
        abandon(&copy->builder);
}

bool batch_repack(const struct batch *batch, enum compression codec, size_t most_bytes,
                  struct buffer *out)
{
    struct copy copy;
    struct batch_header *header = &copy.builder.header;
    struct record record;
    begin_copy(&copy, batch, most_bytes);
    header->attributes = (int16_t)((header->attributes & BATCH_TRANSACTIONAL) | codec);
    while (has_room(&copy) && record_reader_next(&copy.reader, &record)) {
        record.offset = header->base_offset + header->record_count;
        copy_record(&copy, &record);
    }
    bool fits = has_room(&copy) && !copy.reader.damaged;
    end_copy(&copy, fits, out);
    return fits;
}

int32_t batch_filter(const struct batch *batch, record_filter *keep, void *context,
                     int64_t delete_horizon_ms, struct buffer *out)
{
    struct copy copy;
    struct batch_header *header = &copy.builder.header;
    struct record record;
    begin_copy(&copy, batch, SIZE_MAX);
    bool stamps = delete_horizon_ms != NO_TIMESTAMP && !batch_has(header, BATCH_DELETE_HORIZON);
    if (stamps) {
        header->attributes |= BATCH_DELETE_HORIZON;
        header->base_timestamp = delete_horizon_ms;
    }
    while (record_reader_next(&copy.reader, &record)) {
        if (keep(context, &copy.reader, &record))
            copy_record(&copy, &record);
    }

    int32_t kept = copy.reader.damaged ? -1 : header->record_count;
    bool is_unchanged = kept == batch->header.record_count && !stamps;
    if (kept == 0)
        header->attributes &= ~BATCH_CODEC_MASK;
    if (is_unchanged)
        batch_append_to(batch, out);
    end_copy(&copy, kept >= 0 && !is_unchanged, out);
    return kept;
}
