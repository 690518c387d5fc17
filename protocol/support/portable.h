/* What Linux's C libraries have and macOS's lacks. The build puts this before every source file on
 * macOS, and on Linux with PORTABLE=1. */
#pragma once

#include <string.h>

/* Selects the code that uses no call of Linux's own. */
#define MUSTER_PORTABLE

#define mempcpy portable_mempcpy
#define memrchr portable_memrchr

extern char **environ;

static inline void *portable_mempcpy(void *to, const void *from, size_t size)
{
    return (char *)memcpy(to, from, size) + size;
}

static inline void *portable_memrchr(const void *start, int byte, size_t size)
{
    while (size-- > 0)
        if (((const char *)start)[size] == (char)byte)
            return (char *)start + size;
    return nullptr;
}
