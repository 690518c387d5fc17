/* Reads a file through a buffer that moves along it, or bytes in memory in the same way. */
#pragma once

#include "protocol/support/buffer.h"
#include "storage/disk.h"

/* Set `end`, and either `memory` or the three members after it. End with window_free(). */
struct window {
    int64_t end;
    const char *memory;
    struct disk *disk;
    int fd;
    size_t read_ahead; /* The least that one read fetches. */

    int error; /* From the first read that failed. */
    int64_t start;
    struct buffer held;
};

constexpr int SEQUENTIAL_READ_AHEAD = 128 * 1024;

/* Lends the bytes until the next call. NULL if they pass the end, or cannot be read. */
[[nodiscard]] const char *window_at(struct window *window, int64_t position, size_t size);
/* The end of the last byte from `position` on that is not zero, or `position` if all are. */
int64_t window_content_end(struct window *window, int64_t position);
void window_free(struct window *window);
