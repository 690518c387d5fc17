/* Arbitrary bytes into a live broker's connections. */
#include "protocol/codec/frame.h"
#include "protocol/support/byte_order.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/stage.h"

/* A right size and header, so that the fuzzer's effort goes into the body. */
static void send_framed(struct connection *connection, struct bytes *input)
{
    char header[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, -1, -1};
    store_be16(header + 4, take_byte(input));
    store_be16(header + 6, (int16_t)take_below(input, 20));
    struct bytes body = take_piece(input);
    store_be32(header, (int32_t)(sizeof header - FRAME_PREFIX_SIZE + body.size));
    stage_send(connection, (struct bytes){header, sizeof header});
    stage_send(connection, body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(const char *)data, size};
    const char *is_logged = take_below(&input, 2) ? "true" : "false";
    struct stage *stage = stage_new((const char *[]){"memory", "true", "trace", is_logged, NULL});
    while (input.size > 0) {
        uint8_t choice = take_byte(&input);
        struct connection *connection = &stage->connections[choice % CONNECTION_COUNT];
        if (choice < 224)
            send_framed(connection, &input);
        else
            stage_send(connection, take_piece(&input));
    }
    stage_advance(stage, 3600000);
    stage_free(stage);
    return 0;
}
