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

constexpr int MOST_PATH_PARTS = 2;

/* `write` runs on another thread, so `subject` must be constant, or in the call's arena. */
struct reply_writer {
    const char *content_type; /* A literal. */
    void (*write)(struct buffer *body, const void *subject);
    const void *subject;
};

struct control_call;

/* What a handler returns. Nothing else can answer a call, so no handler outlives its own. The
 * reply leaves when the journal is durable. */
struct [[nodiscard]] control_reply {
    int status;
    json_t *json;               /* It is written out on another thread, so it must share nothing. */
    struct reply_writer writer; /* Instead of `json`. */

    /* Instead of all those: the handler to run after so much real time. */
    struct control_reply (*resume)(struct control_call *call);
    int64_t delay_ms;
};

struct control_call {
    struct broker *broker;
    struct control *control;
    struct bytes parts[MOST_PATH_PARTS]; /* What stood for each {} in the path, decoded. */
    json_t *parameters;                  /* The body's members and the query's, in one object. */
    struct arena arena;

    /* For a handler that resumes. release() is called once, however the call ends. */
    void *state;
    void (*release)(struct control_call *call);
};

struct route {
    const char *method;
    const char *path;       /* Such as "/v1/groups/{}/wait". */
    const char *parameters; /* The names it takes, with spaces between. Any other gets a 400. */
    struct control_reply (*handle)(struct control_call *call);
    bool is_public;  /* It needs no token, and other sites may link to it. */
    bool is_lasting; /* It can take long. If it is a GET, it ends when its caller hangs up. */
};

/* Each file routes/NAME.c defines NAME_routes, ending with a zeroed row. The build lists them. */
#define LISTED(name) extern const struct route name##_routes[];
#include "broker/control/routes.list"
#undef LISTED

/* Takes `json` over. */
struct control_reply control_reply(json_t *json);
struct control_reply control_reply_written(struct reply_writer writer);
/* {"error": reason}. The reason may quote clients' text. */
struct control_reply control_refuse(int status, const char *format, ...) PRINTF_LIKE(2, 3);
[[nodiscard]] struct control_reply control_bad_request(const struct problem *problem);
struct control_reply control_later(struct control_reply (*resume)(struct control_call *call),
                                   int64_t delay_ms);

/* Resumes a waiting call within `delay_ms`, if it was due later than that. */
void control_hasten(struct control_call *call, int64_t delay_ms);
