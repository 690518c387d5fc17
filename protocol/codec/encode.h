/* Message structs to wire bytes. */
#pragma once

#include "protocol/codec/schema.h"
#include "protocol/support/buffer.h"

constexpr int MOST_ENCODED_BYTES = 1 << 30;

/* An extent whose bytes belong at position `at` of the encoded bytes. */
struct splice {
    size_t at;
    struct extent *extent;
};

/* Appends the message to `out`, leaving out fields that the version lacks. A null where the version
 * allows none goes as empty. Each extent adds a struct splice to `splices`, which then owns it;
 * `splices` may be NULL if the message has none. Returns false if a string is too long to send, or
 * if `out` has passed MOST_ENCODED_BYTES, where it all but stops growing. */
bool message_encode(const struct schema *schema, int version, const void *message,
                    struct buffer *out, struct buffer *splices);
