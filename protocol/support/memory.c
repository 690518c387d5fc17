#include "protocol/support/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_abort(void *block)
{
    if (block == NULL) {
        fputs("muster: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *xmalloc(size_t size)
{
    return or_abort(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
    return or_abort(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xrealloc(void *block, size_t size)
{
    return or_abort(realloc(block, MAX(size, 1)));
}

char *xstrdup(const char *text)
{
    return or_abort(strdup(text));
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_abort(length < 0 ? NULL : text);
}
