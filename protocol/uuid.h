/* Kafka's 128-bit ids. All zeroes means none. */
#pragma once

#include "protocol/support/bytes.h"

struct uuid {
    uint8_t bytes[16];
};

/* Unpadded URL-safe base64, as Kafka prints ids. */
struct uuid_text {
    char text[23];
};

static inline bool uuid_equal(struct uuid a, struct uuid b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static inline bool uuid_is_zero(struct uuid id)
{
    return uuid_equal(id, (struct uuid){{0}});
}

struct uuid_text uuid_format(struct uuid id);
[[nodiscard]] bool uuid_from_text(struct bytes text, struct uuid *id);
