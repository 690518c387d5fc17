#include "protocol/codec/frame.h"

#include <stdckdint.h>

#include "protocol/support/byte_order.h"

/* Key, version, correlation id and the client id's length. */
constexpr int FIXED_REQUEST_HEADER_SIZE = 10;
constexpr int CORRELATION_ID_SIZE = 4;

/* A client must be able to read ApiVersions before it knows what the broker speaks. */
static bool response_header_has_tags(const struct api_spec *api, int version)
{
    return version >= api->response->first_flexible && api->key != API_VERSIONS_KEY;
}

static const char *take_header(struct decoder *decoder, size_t size)
{
    const char *start = decoder->input.data;

    if (decoder->input.size < size) {
        decoder->fault = "the header ends early";
        return NULL;
    }
    decoder->input = (struct bytes){start + size, decoder->input.size - size};
    return start;
}

bool frame_decode_request_header(struct decoder *decoder, struct request_header *header)
{
    const char *fixed = take_header(decoder, FIXED_REQUEST_HEADER_SIZE);

    if (fixed == NULL)
        return false;
    *header = (struct request_header){
        .api_key = load_be16(fixed),
        .version = load_be16(fixed + 2),
        .correlation_id = load_be32(fixed + 4),
    };
    int16_t length = load_be16(fixed + 8);
    if (length < 0)
        return true;
    header->client_id = (struct bytes){take_header(decoder, (size_t)length), (size_t)length};
    return !bytes_is_null(header->client_id);
}

void *frame_decode_request(struct decoder *decoder, const struct api_spec *api, int version)
{
    if (version >= api->request->first_flexible && !decode_skip_tags(decoder))
        return NULL;
    return decode_message(decoder, api->request, version);
}

void *frame_decode_response(struct decoder *decoder, const struct api_spec *api, int version,
                            int32_t *correlation_id)
{
    const char *header = take_header(decoder, CORRELATION_ID_SIZE);

    if (header == NULL || (response_header_has_tags(api, version) && !decode_skip_tags(decoder)))
        return NULL;
    *correlation_id = load_be32(header);
    return decode_message(decoder, api->response, version);
}

bool frame_encode_request(const struct api_spec *api, const struct request_header *header,
                          const void *request, struct buffer *out)
{
    size_t start = out->size;
    char *fixed = buffer_extend(out, FRAME_PREFIX_SIZE + FIXED_REQUEST_HEADER_SIZE);

    fixed += FRAME_PREFIX_SIZE;
    store_be16(fixed, header->api_key);
    store_be16(fixed + 2, header->version);
    store_be32(fixed + 4, header->correlation_id);
    store_be16(fixed + 8,
               (int16_t)(bytes_is_null(header->client_id) ? -1 : (int)header->client_id.size));
    buffer_append(out, header->client_id.data, header->client_id.size);
    if (header->version >= api->request->first_flexible)
        *buffer_extend(out, 1) = 0;
    bool fits = message_encode(api->request, header->version, request, out, NULL);
    store_be32(out->data + start, (int32_t)(out->size - start - FRAME_PREFIX_SIZE));
    return fits && header->client_id.size <= INT16_MAX;
}

bool frame_encode_response(const struct api_spec *api, int version, int32_t correlation_id,
                           const void *response, struct buffer *out, struct buffer *splices)
{
    size_t start = out->size;
    size_t next_splice = splices != NULL ? splices->size : 0;

    store_be32(buffer_extend(out, FRAME_PREFIX_SIZE + CORRELATION_ID_SIZE) + FRAME_PREFIX_SIZE,
               correlation_id);
    if (response_header_has_tags(api, version))
        *buffer_extend(out, 1) = 0;
    bool fits = message_encode(api->response, version, response, out, splices);

    int32_t size;
    fits &= !ckd_sub(&size, out->size - start, FRAME_PREFIX_SIZE);
    for (; splices != NULL && next_splice < splices->size; next_splice += sizeof(struct splice))
        fits &= !ckd_add(&size, size,
                         ((const struct splice *)(splices->data + next_splice))->extent->size);
    store_be32(out->data + start, size);
    return fits;
}
