/* Encoded replies on their way out: bytes, with stored extents spliced in between. */
#pragma once

#include <sys/types.h>

#include "protocol/codec/encode.h"

/* It owns its extents. */
struct output {
    struct buffer bytes;
    struct buffer splices; /* Of struct splice. */
    size_t bytes_sent;
    size_t splices_sent;
    size_t extent_sent; /* Of the first unsent splice. */
    size_t extent_bytes_unsent;
};

/* Memory at `data`, or else the part of an extent's file from `skip` onwards. */
struct piece {
    const char *data;
    const struct extent *extent;
    size_t skip;
    size_t size;
};

struct output *output_new(void);

/* Accepts NULL. */
static inline size_t output_size(const struct output *output)
{
    return output == NULL ? 0
                          : output->bytes.size - output->bytes_sent + output->extent_bytes_unsent;
}

/* Returns false, having added nothing, if the response is too large for the protocol. */
[[nodiscard]] bool output_add_response(struct output *output, const struct api_spec *api,
                                       int version, int32_t correlation_id, const void *response);
/* Frees `from`, of which nothing may have been sent. */
void output_move(struct output *output, struct output *from);

/* Lends up to `most` of the next pieces, and returns how many. */
size_t output_peek(const struct output *output, struct piece *pieces, size_t most);
/* Copies up to `size` of the next bytes without consuming them. Returns how many, or -errno. */
ssize_t output_copy(const struct output *output, char *into, size_t size);
void output_consume(struct output *output, size_t size);

/* Accepts NULL. */
void output_free(struct output *output);
