#include "broker/group/consumer/refusal.h"

#include "protocol/support/buffer.h"

bool refuse(struct refusal *refusal, enum kafka_error error, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    /* It may quote several of a client's strings, and must still fit in one. */
    text.size = MIN(text.size, INT16_MAX);
    refusal->error = error;
    refusal->message = arena_copy(refusal->arena, buffer_bytes(&text));
    buffer_free(&text);
    return false;
}

bool refuse_for_full_disk(struct refusal *refusal)
{
    return refuse(refusal, KAFKA_COORDINATOR_NOT_AVAILABLE, "The disk has no room for the change.");
}
