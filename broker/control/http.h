/* The HTTP side of the control port, on a thread of its own. It admits and routes requests, hands
 * them over as calls, and writes their answers. */
#pragma once

#include <stdatomic.h>

#include "broker/control/route.h"
#include "broker/net/port.h"

struct http_call {
    struct control_call call;
    const struct route *route;

    struct control_reply reply;

    /* For whoever holds the call. */
    struct timer timer;
    struct store_waiter waiter;
    struct http_call *prev, *next;

    struct http *http;
    struct evhttp_request *request;
    atomic_bool is_abandoned;
};

struct http_options {
    const struct port *port;         /* Stays its owner's. */
    const char *token;               /* NULL if none is needed. */
    const struct settings *settings; /* As at start: a reset frees the ones in force. */
    struct logger *logger;
    /* Called on the HTTP thread. The call is the callee's until http_answer(). */
    void (*hand_over)(void *context, struct http_call *call);
    uv_async_t *on_abandoned; /* Sent after a call's is_abandoned is set. */
    void *context;
};

/* NULL if there is no thread or descriptor to be had. */
[[nodiscard]] struct http *http_start(const struct http_options *options);
/* From any thread. Ends the call. */
void http_answer(struct http *http, struct http_call *call);
/* Waits for the thread to end, so that no more calls are handed over. */
void http_stop(struct http *http);
/* Answer every call first. */
void http_free(struct http *http);
