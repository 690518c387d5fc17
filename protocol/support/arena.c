#include "protocol/support/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int FIRST_BLOCK_SIZE = 512;
constexpr int LARGEST_SHARED_BLOCK_SIZE = 64 * 1024;

struct arena_block {
    struct arena_block *previous;
    size_t size;
    size_t total; /* With all earlier blocks. */
    char space[];
};

size_t arena_heap_size(const struct arena *arena)
{
    return arena->blocks != NULL ? arena->blocks->total : 0;
}

void *arena_grow(struct arena *arena, size_t size)
{
    size_t usual = arena->blocks == NULL ? FIRST_BLOCK_SIZE
                                         : MIN(arena->blocks->size * 2, LARGEST_SHARED_BLOCK_SIZE);
    size_t block_size = MAX(size, usual);
    struct arena_block *block = xmalloc(sizeof *block + block_size);

    *block = (struct arena_block){.previous = arena->blocks,
                                  .size = block_size,
                                  .total = arena_heap_size(arena) + block_size};
    arena->blocks = block;
    if (block_size - size > arena->left) {
        arena->next = block->space + size;
        arena->left = block_size - size;
    }
    return block->space;
}

void *arena_calloc(struct arena *arena, size_t count, size_t size)
{
    return memset(arena_alloc(arena, count * size), 0, count * size);
}

struct bytes arena_copy(struct arena *arena, struct bytes bytes)
{
    if (bytes_is_null(bytes))
        return NULL_BYTES;
    char *copy = arena_alloc(arena, bytes.size + 1);
    memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return (struct bytes){copy, bytes.size};
}

struct bytes arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *text = arena_alloc(arena, size + 1);
    va_start(arguments, format);
    vsnprintf(text, size + 1, format, arguments);
    va_end(arguments);
    return (struct bytes){text, size};
}

void arena_free(struct arena *arena)
{
    while (arena->blocks != NULL) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->previous;
        free(block);
    }
    *arena = (struct arena){0};
}
