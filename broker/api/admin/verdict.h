/* The error code and message that an admin request gets for one of its items. */
#pragma once

#include "protocol/codec/schema.h"
#include "protocol/errors.h"
#include "protocol/support/problem.h"

/* A zeroed verdict is a success. */
struct verdict {
    enum kafka_error error;
    struct problem problem;
};

/* Returns false, so that a failing check can end with `return reject(...)`. */
bool reject(struct verdict *verdict, enum kafka_error error, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* The same for a check that has already written verdict->problem, if it did not pass. */
bool require(struct verdict *verdict, bool passed, enum kafka_error error);
/* For the result of a commit. */
bool require_stored(struct verdict *verdict, bool stored);

/* Null for a success, and for an error that came with no words. */
struct bytes verdict_message(const struct verdict *verdict, struct arena *arena);
