/* The error code and message that a request gets, or one item of it. */
#pragma once

#include "protocol/errors.h"
#include "protocol/support/arena.h"
#include "protocol/support/problem.h"

/* Set `arena`, which will hold the message, and zero the rest: that is a success. */
struct verdict {
    struct arena *arena;
    enum kafka_error error;
    struct bytes message; /* Null for an error that comes with no words. */
};

/* Both return false, so that a failing check can end with one. */
bool verdict_refuse(struct verdict *verdict, enum kafka_error error, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool verdict_fail(struct verdict *verdict, enum kafka_error error);

/* Both return their second argument: the result of a check that writes `problem` when it fails, or
 * of a commit. */
bool verdict_require(struct verdict *verdict, bool passed, enum kafka_error error,
                     const struct problem *problem);
bool verdict_require_stored(struct verdict *verdict, bool stored);
