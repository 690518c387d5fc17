#include "broker/api/admin/verdict.h"

#include <stdarg.h>
#include <stdio.h>

bool reject(struct verdict *verdict, enum kafka_error error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->problem.text, sizeof verdict->problem.text, format, arguments);
    va_end(arguments);
    verdict->error = error;
    return false;
}

bool require(struct verdict *verdict, bool passed, enum kafka_error error)
{
    if (!passed)
        verdict->error = error;
    return passed;
}

bool require_stored(struct verdict *verdict, bool stored)
{
    return stored || reject(verdict, KAFKA_KAFKA_STORAGE_ERROR,
                            "The change could not be written: the disk is full or failing.");
}

struct bytes verdict_message(const struct verdict *verdict, struct arena *arena)
{
    if (verdict->error == KAFKA_NONE || verdict->problem.text[0] == '\0')
        return NULL_BYTES;
    return arena_copy(arena, bytes_of(verdict->problem.text));
}
