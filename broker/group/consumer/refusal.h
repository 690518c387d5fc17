/* Why a request was refused, in Kafka's words. */
#pragma once

#include "protocol/errors.h"
#include "protocol/support/arena.h"

/* Set `arena`, which will hold the message, and zero the rest. */
struct refusal {
    struct arena *arena;
    enum kafka_error error;
    struct bytes message;
};

/* Both return false, so that a failing function can end with one. */
bool refuse(struct refusal *refusal, enum kafka_error error, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool refuse_for_full_disk(struct refusal *refusal);
