/* Bytes that grow at the end. A zeroed buffer is empty and owns nothing. */
#pragma once

#include <stdarg.h>

#include "protocol/support/bytes.h"
#include "protocol/support/memory.h"

struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);

/* Makes room for `extra` more bytes and returns where they would go; the size stays. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (buffer->data == NULL || extra > buffer->capacity - buffer->size)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

/* Adds `extra` bytes for the caller to fill. */
static inline char *buffer_extend(struct buffer *buffer, size_t extra)
{
    char *start = buffer_reserve(buffer, extra);
    buffer->size += extra;
    return start;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    if (size > 0)
        memcpy(buffer_extend(buffer, size), data, size);
}

/* Never null. Lent until the buffer next changes. */
static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
    return (struct bytes){buffer->data != NULL ? buffer->data : "", buffer->size};
}

/* Both leave a NUL after the end. */
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Appends text that is safe on one line of a log or terminal: controls and stray bytes as \xNN. */
void buffer_append_printable(struct buffer *buffer, struct bytes text);
void buffer_vprintf_printable(struct buffer *buffer, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

void buffer_drop_front(struct buffer *buffer, size_t size);
/* Leaves the buffer zeroed. */
void buffer_free(struct buffer *buffer);
