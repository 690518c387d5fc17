/* Stored bytes that a reply can send from where they lie, without copying them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The bytes stay readable and unchanged, whatever happens to their log, until release(). */
struct extent {
    const char *data; /* NULL when the bytes are in a file. */
    int fd;
    int64_t position;
    size_t size;
    /* Copies `size` bytes from `skip` onwards, for senders that cannot use fd. Returns -errno. */
    int (*read)(const struct extent *extent, size_t skip, void *into, size_t size);
    /* Ends the extent and frees it. */
    void (*release)(struct extent *extent);
};
