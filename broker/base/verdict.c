#include "broker/base/verdict.h"

#include "protocol/support/buffer.h"

bool verdict_refuse(struct verdict *verdict, enum kafka_error error, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    /* It may quote several of a client's strings, and must still fit in one. */
    text.size = MIN(text.size, INT16_MAX);
    verdict->message = arena_copy(verdict->arena, buffer_bytes(&text));
    buffer_free(&text);
    return verdict_fail(verdict, error);
}

bool verdict_fail(struct verdict *verdict, enum kafka_error error)
{
    verdict->error = error;
    return false;
}

bool verdict_require(struct verdict *verdict, bool passed, enum kafka_error error,
                     const struct problem *problem)
{
    return passed || verdict_refuse(verdict, error, "%s", problem->text);
}

bool verdict_require_stored(struct verdict *verdict, bool stored)
{
    return stored ||
           verdict_refuse(verdict, KAFKA_KAFKA_STORAGE_ERROR,
                          "The change could not be written: the disk is full or failing.");
}
