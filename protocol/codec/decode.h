/* Wire bytes to message structs. */
#pragma once

#include "protocol/codec/schema.h"

/* Set the first three members and zero the rest. Strings and bytes borrow from the input. */
struct decoder {
    struct bytes input; /* What has not been read yet. */
    struct arena *arena;
    int64_t element_limit; /* Array elements allowed in all. */
    const char *fault;     /* Why decoding failed, */
    const char *field;     /* and in which field, if any. */
};

/* Returns the message, in the arena, or NULL. Bytes after it stay in decoder->input. */
[[nodiscard]] void *decode_message(struct decoder *decoder, const struct schema *schema,
                                   int version);

/* The same for a caller that needs neither the reason nor the bytes that follow. */
[[nodiscard]] void *message_decode(const struct schema *schema, int version, struct bytes input,
                                   struct arena *arena);

/* Steps over a tagged-field section whose fields are all unknown, as in headers. */
[[nodiscard]] bool decode_skip_tags(struct decoder *decoder);
