/* One connection, without its socket: bytes in, requests run in order, replies out in order. */
#pragma once

#include "broker/api/call.h"
#include "broker/api/output.h"

struct session;

struct session_origin {
    int32_t node_id;
    int32_t listener;
    const char *listener_name; /* For its own settings; or NULL. */
    const char *local_address; /* Numeric, like the next. Both are copied. */
    const char *remote_address;
    int remote_port;
    struct users *users;   /* Who may log in, if the listener requires SASL. */
    bool is_shaking_hands; /* Until session_established(). */
    /* Called from broker_end_turn() when there may be output, or the session's wishes changed.
     * It may close the session. Look for both after each call below, too. */
    void (*notify)(void *owner);
    void *owner;
};

struct session *session_open(struct broker *broker, const struct session_origin *origin);
/* Ends the session at once. What it had parked without a way to hurry stays parked. */
void session_close(struct session *session);

/* Lends room to read into. session_received() must come next, with 0 if nothing was read. */
char *session_input_space(struct session *session, size_t *size);
void session_received(struct session *session, size_t size);
/* The client sends no more, but may still read replies to what it has sent. */
void session_input_ended(struct session *session);

/* For a transport with a handshake of its own: that it is over, and whom it showed the client to be
 * (or NULL); or why it broke. */
void session_established(struct session *session, const char *principal);
void session_broke(struct session *session, const char *reason);

/* NULL if there is none. It lasts until the next call on the session. */
const struct output *session_output(const struct session *session);
void session_sent(struct session *session, size_t size);

/* False while too much waits to be run or sent. */
bool session_wants_input(const struct session *session);
/* Whether to close the connection now. */
bool session_is_over(const struct session *session);
