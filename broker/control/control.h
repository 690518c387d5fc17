/* The control port: runs on the loop the calls that http.c hands over. */
#pragma once

#include "broker/net/server.h"

struct control {
    struct server *server;
    struct port port;
    char *token; /* NULL if none is needed. */

    /* Set by the owner: adds what the options ask for to a broker that has just been reset. */
    bool (*apply_options)(struct control *control, struct problem *problem);
    bool started_empty;

    struct http *http; /* NULL until the first connection, so that it costs the start nothing. */
    struct http_call *held; /* Those that wait to resume, or for the journal. */
    uv_async_t wakeup;
    uv_mutex_t lock;
    struct http_call *arrived; /* Guarded by the lock. */
    bool is_closing;
};

/* Binds the port of a server that has bound its own. Close it after a failure too. */
[[nodiscard]] bool control_open(struct control *control, struct server *server,
                                const struct settings *settings, struct problem *problem);
/* Refuses every call that is waiting for something. */
void control_cancel_calls(struct control *control, const char *reason);
/* Before server_close(). Accepts a zeroed struct. */
void control_close(struct control *control);

/* For free(). */
char *control_url(const struct control *control);
