#include "protocol/support/buffer.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SMALLEST_CAPACITY = 64
};

void buffer_grow(struct buffer *buffer, size_t extra)
{
    size_t doubled = MAX(buffer->capacity * 2, SMALLEST_CAPACITY);

    buffer->capacity = MAX(doubled, buffer->size + extra);
    buffer->data = xrealloc(buffer->data, buffer->capacity);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list again;

    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    vsnprintf(buffer_reserve(buffer, size + 1), size + 1, format, again);
    va_end(again);
    buffer->size += size;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

static bool is_printable(int32_t point)
{
    bool is_control = point < 0x20 || (point >= 0x7F && point <= 0x9F);
    bool reorders_lines =
        (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);

    return !is_control && !reorders_lines;
}

void buffer_append_printable(struct buffer *buffer, struct bytes text)
{
    for (size_t at = 0; at < text.size;) {
        size_t start = at;
        while (at < text.size && text.data[at] >= ' ' && text.data[at] <= '~')
            at++;
        if (at > start || is_printable(bytes_next_code_point(text, &at))) {
            buffer_append(buffer, text.data + start, at - start);
            continue;
        }
        for (; start < at; start++)
            buffer_printf(buffer, "\\x%02x", (uint8_t)text.data[start]);
    }
}

void buffer_vprintf_printable(struct buffer *buffer, const char *format, va_list arguments)
{
    struct buffer raw = {0};

    buffer_vprintf(&raw, format, arguments);
    buffer_append_printable(buffer, buffer_bytes(&raw));
    buffer_free(&raw);
}

void buffer_drop_front(struct buffer *buffer, size_t size)
{
    buffer->size -= size;
    if (size > 0 && buffer->size > 0)
        memmove(buffer->data, buffer->data + size, buffer->size);
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
