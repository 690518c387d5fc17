#include "protocol/support/problem.h"

#include <stdarg.h>
#include <stdio.h>

bool problem_set(struct problem *problem, const char *format, ...)
{
    struct problem next; /* The arguments may quote the old text. */
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    *problem = next;
    return false;
}
