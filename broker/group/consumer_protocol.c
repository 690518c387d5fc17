#include "broker/group/consumer_protocol.h"

#include "protocol/codec/decode.h"
#include "protocol/codec/encode.h"
#include "protocol/support/byte_order.h"

static int16_t version_of(struct bytes bytes, int at_most)
{
    return bytes.size < sizeof(int16_t) ? 0 : MIN(MAX(load_be16(bytes.data), 0), at_most);
}

void *consumer_protocol_decode(const struct schema *schema, struct bytes bytes, int at_most,
                               struct arena *arena)
{
    if (bytes.size < sizeof(int16_t))
        return NULL;
    struct bytes body = {bytes.data + sizeof(int16_t), bytes.size - sizeof(int16_t)};
    return message_decode(schema, version_of(bytes, at_most), body, arena);
}

struct bytes consumer_protocol_encode(const struct consumer_protocol_assignment *assignment,
                                      struct bytes subscription, struct arena *arena)
{
    int16_t version = version_of(subscription, LATEST_CONSUMER_PROTOCOL);
    struct buffer encoded = {0};

    store_be16(buffer_extend(&encoded, sizeof version), version);
    message_encode(&consumer_protocol_assignment_schema, version, assignment, &encoded, NULL);
    struct bytes result = arena_copy(arena, buffer_bytes(&encoded));
    buffer_free(&encoded);
    return result;
}
