/* Allocations that all end together. A zeroed arena is ready to use. */
#pragma once

#include "protocol/support/bytes.h"
#include "protocol/support/memory.h"

struct arena {
    char *next;
    size_t left;
    struct arena_block *blocks;
};

/* An arena that uses up `space`, which must be 8-aligned, before it touches the heap. */
static inline struct arena arena_over(void *space, size_t size)
{
    return (struct arena){.next = space, .left = size};
}

void *arena_grow(struct arena *arena, size_t size) __attribute__((returns_nonnull));

/* Not zeroed; aligned to 8. */
static inline void *arena_alloc(struct arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size >= arena->left)
        return arena_grow(arena, size);
    void *block = arena->next;
    arena->next += size;
    arena->left -= size;
    return block;
}

void *arena_calloc(struct arena *arena, size_t count, size_t size);
/* Both results have a NUL after their end. Null stays null. */
struct bytes arena_copy(struct arena *arena, struct bytes bytes);
struct bytes arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

size_t arena_heap_size(const struct arena *arena);

/* Ends every allocation and leaves the arena zeroed. */
void arena_free(struct arena *arena);
