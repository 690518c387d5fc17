/* What a route's handler is given. Handlers run on the loop, and never see HTTP. */
#pragma once

#include <jansson.h>

#include "broker/api/broker.h"
#include "protocol/support/buffer.h"

enum {
    STATUS_OK = 200,
    STATUS_BAD_REQUEST = 400,
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
    STATUS_WRONG_METHOD = 405,
    STATUS_TIMED_OUT = 408,
    STATUS_CONFLICT = 409,
    STATUS_TOO_LARGE = 413,
    STATUS_TOO_MANY = 429,
    STATUS_FAILED = 500,
    STATUS_UNAVAILABLE = 503,
    STATUS_DISK_FULL = 507,
};

enum {
    MOST_PATH_PARTS = 2
};

/* It ends with its reply. */
struct control_call {
    struct broker *broker;
    struct control *control;
    struct bytes parts[MOST_PATH_PARTS]; /* What stood for each {} in the path, decoded. */
    json_t *parameters;                  /* The body's members and the query's, in one object. */
    struct arena arena;

    /* A handler that replies later sets these. cancel() is called before a reset or a stop, and
     * must let go of the call without replying. */
    void (*cancel)(struct control_call *call);
    void *holder;
};

struct route {
    const char *method;
    const char *path;       /* Such as "/v1/groups/{}/wait". */
    const char *parameters; /* The names it takes, with spaces between. Any other gets a 400. */
    void (*handle)(struct control_call *call);
    bool is_public; /* It needs no token. */
};

/* Each file routes/NAME.c defines NAME_routes, ending with a zeroed row. The build lists them. */
#define LISTED(name) extern const struct route name##_routes[];
#include "broker/control/routes.list"
#undef LISTED

/* Reply exactly once, with one of these. The reply leaves when the journal is durable. */

/* Takes `body` over, and writes it out on another thread, so it must share nothing. */
void control_reply(struct control_call *call, json_t *body);
void control_reply_status(struct control_call *call, int status, json_t *body);
/* `write` runs on another thread, so `subject` must be constant, or in the call's arena. */
struct reply_writer {
    const char *content_type; /* A literal. */
    void (*write)(struct buffer *body, const void *subject);
    const void *subject;
};
void control_reply_written(struct control_call *call, struct reply_writer writer);
/* Replies {"error": reason}. The reason may quote clients' text. */
void control_refuse(struct control_call *call, int status, const char *format, ...)
    PRINTF_LIKE(3, 4);
