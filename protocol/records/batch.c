#include "protocol/records/batch.h"

#include "protocol/records/crc32c.h"

constexpr int CHECKSUMMED_FROM = 21;

void batch_header_store(const struct batch_header *header, char *to)
{
    store_be64(to, header->base_offset);
    store_be32(to + 8, header->length);
    store_be32(to + 12, header->leader_epoch);
    to[16] = (char)header->magic;
    store_be32(to + 17, (int32_t)header->crc);
    store_be16(to + 21, header->attributes);
    store_be32(to + 23, header->last_offset_delta);
    store_be64(to + 27, header->base_timestamp);
    store_be64(to + 35, header->max_timestamp);
    store_be64(to + 43, header->producer_id);
    store_be16(to + 51, header->producer_epoch);
    store_be32(to + 53, header->base_sequence);
    store_be32(to + 57, header->record_count);
}

bool batch_header_is_sane(const struct batch_header *header)
{
    return header->magic == BATCH_MAGIC &&
           header->length >= BATCH_HEADER_SIZE - BATCH_PREFIX_SIZE && header->base_offset >= 0 &&
           header->base_offset < INT64_MAX - INT32_MAX && header->last_offset_delta >= 0 &&
           header->record_count >= 0;
}

bool batch_next(struct bytes *stream, struct batch *batch)
{
    if (stream->size < BATCH_HEADER_SIZE)
        return false;
    batch->header = batch_header_load(stream->data);
    size_t size = batch_size(&batch->header);
    if (!batch_header_is_sane(&batch->header) || size > stream->size)
        return false;
    batch->body = (struct bytes){stream->data + BATCH_HEADER_SIZE, size - BATCH_HEADER_SIZE};
    *stream = (struct bytes){stream->data + size, stream->size - size};
    return true;
}

uint32_t batch_compute_crc(const struct batch *batch)
{
    char header[BATCH_HEADER_SIZE];
    batch_header_store(&batch->header, header);
    uint32_t crc = crc32c(0, header + CHECKSUMMED_FROM, BATCH_HEADER_SIZE - CHECKSUMMED_FROM);
    return crc32c(crc, batch->body.data, batch->body.size);
}

void batch_seal(struct batch *batch)
{
    batch->header.length = (int32_t)(BATCH_HEADER_SIZE - BATCH_PREFIX_SIZE + batch->body.size);
    batch->header.crc = batch_compute_crc(batch);
}

void batch_append_to(const struct batch *batch, struct buffer *out)
{
    batch_header_store(&batch->header, buffer_extend(out, BATCH_HEADER_SIZE));
    buffer_append(out, batch->body.data, batch->body.size);
}
