#pragma once

#include "broker/api/call.h"

/* PRODUCER_FENCED came to each API at some version; older clients know it by another code. */
static inline enum kafka_error with_fencing_since(const struct call *call, int16_t version,
                                                  enum kafka_error error)
{
    bool is_too_new = error == KAFKA_PRODUCER_FENCED && call->exchange.version < version;
    return is_too_new ? KAFKA_INVALID_PRODUCER_EPOCH : error;
}
