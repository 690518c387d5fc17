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

static void add_at_own_offset(struct batch_builder *builder, const struct record *record)
{
    struct batch_header *header = &builder->header;
    if (header->record_count++ == 0) {
        header->max_timestamp = record->timestamp;
        if (!batch_has(header, BATCH_DELETE_HORIZON))
            header->base_timestamp = record->timestamp;
    }
    header->max_timestamp = MAX(header->max_timestamp, record->timestamp);
    record_append(&builder->body, header, record);
}

void batch_builder_add(struct batch_builder *builder, const struct record *record)
{
    struct record placed = *record;
    builder->header.last_offset_delta = builder->header.record_count;
    placed.offset = batch_last_offset(&builder->header);
    add_at_own_offset(builder, &placed);
}

void batch_builder_finish(struct batch_builder *builder, struct buffer *out)
{
    size_t start = out->size;
    buffer_extend(out, BATCH_HEADER_SIZE);
    compression_pack(batch_codec(&builder->header), buffer_bytes(&builder->body), out);
    buffer_free(&builder->body);

    size_t body_start = start + BATCH_HEADER_SIZE;
    struct batch batch = {builder->header, {out->data + body_start, out->size - body_start}};
    batch_seal(&batch);
    batch_header_store(&batch.header, out->data + start);
}

int32_t batch_filter(const struct batch *batch,
                     bool (*keep)(void *context, const struct record *record), void *context,
                     int64_t delete_horizon_ms, struct buffer *out)
{
    struct batch_builder builder = {.header = batch->header};
    builder.header.record_count = 0;
    bool stamps =
        delete_horizon_ms != NO_TIMESTAMP && !batch_has(&batch->header, BATCH_DELETE_HORIZON);
    if (stamps) {
        builder.header.attributes |= BATCH_DELETE_HORIZON;
        builder.header.base_timestamp = delete_horizon_ms;
    }

    struct buffer scratch = {0};
    struct record_reader reader;
    struct record record;
    record_reader_open(&reader, batch, SIZE_MAX, &scratch);
    while (record_reader_next(&reader, &record)) {
        if (keep(context, &record))
            add_at_own_offset(&builder, &record);
    }
    buffer_free(&scratch);

    int32_t kept = reader.damaged ? -1 : builder.header.record_count;
    if (kept == 0)
        builder.header.attributes &= ~BATCH_CODEC_MASK;
    if (kept == batch->header.record_count && !stamps)
        batch_append_to(batch, out);
    else if (kept >= 0)
        batch_builder_finish(&builder, out);
    buffer_free(&builder.body);
    return kept;
}
