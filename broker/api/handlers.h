/* Every served API's messages and handler. Each file that defines a handler includes this. */
#pragma once

#include "broker/api/lists.h"
#include "broker/api/resolve.h"
#include "protocol/messages.h"

/* A refuse_NAME() for a reply that has only the one error. */
#define DEFINE_PLAIN_REFUSAL(name)                                                                 \
    void refuse_##name(struct call *, const struct name##_request *,                               \
                       struct name##_response *response, enum kafka_error error)                   \
    {                                                                                              \
        response->error_code = error;                                                              \
    }

#define API(name, flags) DECLARE_API(name);
#include "broker/api/all.def"
#undef API
