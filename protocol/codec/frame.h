/* Frames: a size, a header and a message, in both directions. */
#pragma once

#include "protocol/codec/decode.h"
#include "protocol/codec/encode.h"

constexpr int FRAME_PREFIX_SIZE = 4;
constexpr int API_VERSIONS_KEY = 18;

struct request_header {
    int16_t api_key;
    int16_t version;
    int32_t correlation_id;
    struct bytes client_id;
};

/* Decoders start just after the size prefix. */

/* Reads the part of the header that all versions share. */
[[nodiscard]] bool frame_decode_request_header(struct decoder *decoder,
                                               struct request_header *header);
/* Reads the rest: the header's tags, if the version has them, and the request. */
[[nodiscard]] void *frame_decode_request(struct decoder *decoder, const struct api_spec *api,
                                         int version);
[[nodiscard]] void *frame_decode_response(struct decoder *decoder, const struct api_spec *api,
                                          int version, int32_t *correlation_id);

/* Both append a whole frame, prefix included, and otherwise behave as message_encode(). */
bool frame_encode_request(const struct api_spec *api, const struct request_header *header,
                          const void *request, struct buffer *out);
[[nodiscard]] bool frame_encode_response(const struct api_spec *api, int version,
                                         int32_t correlation_id, const void *response,
                                         struct buffer *out, struct buffer *splices);
