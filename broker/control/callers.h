/* The control port's connections, kept within their limits. HTTP thread only. */
#pragma once

#include <event2/event.h>
#include <event2/http.h>

#include "broker/base/logger.h"

/* Set the first four members, and zero the rest. */
struct callers {
    struct logger *logger;
    int64_t most_count;
    int64_t most_bytes;
    int64_t descriptor_limit; /* Those from here up are kept for files. */

    struct caller *all; /* By when bytes last moved, the latest first. */
    int64_t count;
    int64_t bytes;
    struct bufferevent *newcomer;
    struct event *review;
    const char *last_warning;
};

void callers_watch(struct callers *callers, struct evhttp *server, struct event_base *base);
/* Closes connections until the limits hold. Never call it from a connection's own callback. */
void callers_review(struct callers *callers);
/* After evhttp_free(). */
void callers_close(struct callers *callers);

/* Keeps the request's connection open until its release. `on_left` may be NULL; it is called if the
 * caller hangs up meanwhile. */
void callers_hold(struct callers *callers, struct evhttp_request *request,
                  void (*on_left)(void *context), void *context);
void callers_release(struct callers *callers, struct evhttp_request *request);
