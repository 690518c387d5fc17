#include "broker/api/output.h"

#include <stdlib.h>

#include "protocol/codec/frame.h"

struct output *output_new(void)
{
    return xcalloc(1, sizeof(struct output));
}

static struct splice *splices_of(const struct output *output)
{
    return (struct splice *)output->splices.data;
}

static size_t splice_count(const struct output *output)
{
    return output->splices.size / sizeof(struct splice);
}

static void release_splices_from(struct output *output, size_t first)
{
    for (size_t i = first; i < splice_count(output); i++)
        splices_of(output)[i].extent->release(splices_of(output)[i].extent);
    output->splices.size = first * sizeof(struct splice);
}

bool output_add_response(struct output *output, const struct api_spec *api, int version,
                         int32_t correlation_id, const void *response)
{
    size_t old_size = output->bytes.size;
    size_t old_count = splice_count(output);

    if (!frame_encode_response(api, version, correlation_id, response, &output->bytes,
                               &output->splices)) {
        release_splices_from(output, old_count);
        output->bytes.size = old_size;
        return false;
    }
    for (size_t i = old_count; i < splice_count(output); i++)
        output->extent_bytes_unsent += splices_of(output)[i].extent->size;
    return true;
}

void output_move(struct output *output, struct output *from)
{
    for (size_t i = 0; i < splice_count(from); i++)
        splices_of(from)[i].at += output->bytes.size;
    buffer_append(&output->bytes, from->bytes.data, from->bytes.size);
    buffer_append(&output->splices, from->splices.data, from->splices.size);
    output->extent_bytes_unsent += from->extent_bytes_unsent;
    from->splices.size = 0;
    output_free(from);
}

/* Where the run of plain bytes before splice `index` ends. */
static size_t run_end(const struct output *output, size_t index)
{
    return index < splice_count(output) ? splices_of(output)[index].at : output->bytes.size;
}

size_t output_peek(const struct output *output, struct piece *pieces, size_t most)
{
    size_t at = output->bytes_sent;
    size_t skip = output->extent_sent;
    size_t count = 0;

    for (size_t index = output->splices_sent; count < most; index++, skip = 0) {
        size_t end = run_end(output, index);
        if (end > at)
            pieces[count++] = (struct piece){.data = output->bytes.data + at, .size = end - at};
        at = end;
        if (index == splice_count(output) || count == most)
            break;
        const struct extent *extent = splices_of(output)[index].extent;
        if (extent->size > skip)
            pieces[count++] = (struct piece){
                .data = extent->data != NULL ? extent->data + skip : NULL,
                .extent = extent,
                .skip = skip,
                .size = extent->size - skip,
            };
    }
    return count;
}

ssize_t output_copy(const struct output *output, char *into, size_t size)
{
    struct piece pieces[16];
    size_t count = output_peek(output, pieces, COUNT_OF(pieces));
    size_t copied = 0;

    for (const struct piece *piece = pieces; piece < pieces + count && copied < size; piece++) {
        size_t part = MIN(piece->size, size - copied);
        int error = 0;
        if (piece->data != NULL)
            memcpy(into + copied, piece->data, part);
        else
            error = piece->extent->read(piece->extent, piece->skip, into + copied, part);
        if (error < 0)
            return error;
        copied += part;
    }
    return (ssize_t)copied;
}

/* Keeps an output that never quite empties from growing for ever. */
static void drop_what_was_sent(struct output *output)
{
    buffer_drop_front(&output->bytes, output->bytes_sent);
    buffer_drop_front(&output->splices, output->splices_sent * sizeof(struct splice));
    for (size_t i = 0; i < splice_count(output); i++)
        splices_of(output)[i].at -= output->bytes_sent;
    output->bytes_sent = 0;
    output->splices_sent = 0;
}

void output_consume(struct output *output, size_t size)
{
    for (;;) {
        size_t end = run_end(output, output->splices_sent);
        size_t part = MIN(size, end - output->bytes_sent);
        output->bytes_sent += part;
        size -= part;
        if (output->bytes_sent < end || output->splices_sent == splice_count(output))
            break;

        struct extent *extent = splices_of(output)[output->splices_sent].extent;
        part = MIN(size, extent->size - output->extent_sent);
        output->extent_sent += part;
        output->extent_bytes_unsent -= part;
        size -= part;
        if (output->extent_sent < extent->size)
            break;
        extent->release(extent);
        output->extent_sent = 0;
        output->splices_sent++;
    }
    if (output->bytes_sent > output->bytes.size / 2)
        drop_what_was_sent(output);
}

void output_free(struct output *output)
{
    if (output == NULL)
        return;
    release_splices_from(output, output->splices_sent);
    buffer_free(&output->bytes);
    buffer_free(&output->splices);
    free(output);
}
