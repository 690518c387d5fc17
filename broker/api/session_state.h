/* What session.c, sessions.c, stages.c and dispatch.c share. Nothing else includes this. */
#pragma once

#include "broker/api/connection/sasl/login.h"
#include "broker/api/session.h"
#include "broker/api/sessions.h"
#include "broker/api/table.h"
#include "protocol/codec/frame.h"

/* A request from its arrival until its reply joins the session's output. */
struct pending {
    struct call call;
    struct session *session; /* NULL once that has closed. */
    struct pending *prev, *next;
    struct served_api *served;
    int64_t logged; /* Its number in the request log, or 0. */
    int64_t arrived_us;
    size_t held_size; /* What it adds to session->pending_size. */
    int32_t correlation_id;
    uint8_t timing_weight; /* See api_timing_weight(). */
    bool in_handler;
    bool finished;
    bool loses_reply;     /* By a fault rule: the connection closes in its place. */
    struct output *reply; /* Encoded, while it must wait. */
    struct arena arena;
    alignas(8) char arena_space[112];
};

enum session_phase {
    SESSION_OPEN,
    SESSION_INPUT_ENDED, /* Runs what it has received, sends the replies, and is over. */
    SESSION_CLOSING,     /* Runs no more, sends earlier replies, and is over. */
    SESSION_DROPPED,     /* Over. */
};

struct session {
    struct sessions *sessions;
    struct endpoint endpoint;
    struct peer *peer;
    struct bytes client_id; /* Of the latest request. */
    void (*notify)(void *owner);
    void *owner;

    struct buffer input;
    struct output *output;    /* NULL while there is nothing to send. */
    struct pending *pendings; /* Oldest first. */
    struct pending *parked;   /* The one that holds up later requests, if any. */
    size_t pending_size;
    size_t counted_size; /* What it adds to sessions->buffered_size. */

    struct timer timer; /* Ends a delay if there is one, and otherwise an idle session. */
    bool is_delayed;    /* A fault rule holds the next request back. */
    bool delay_served;
    bool is_shaking_hands;
    uint16_t remote_port;
    enum session_phase phase : 8;
    int64_t silencing_rule;

    struct tally *of_listener, *of_address;
    struct session **queue; /* The list of `sessions` that it is on, if any. */
    struct session *queue_prev, *queue_next;
    struct session *prev, *next;
};

struct sessions {
    struct broker *broker;
    struct session *all;
    size_t count;
    struct tally *tallies; /* How many each node has on a listener, and from an address. */
    size_t buffered_size;
    struct session *ready;
    struct session *awaiting_journal;
    uint64_t lowest_awaited_position;

    /* Lent to whichever session is busy, so that an idle one owns no buffer. */
    struct buffer shared_input;
    struct output *shared_output;
    struct pending *free_pending;
};

/* sessions.c */
/* Counts it among all, and ends it if it is one too many. */
void sessions_add(struct session *session, const struct session_origin *origin);
void sessions_remove(struct session *session);
void session_make_ready(struct session *session);
void session_await_journal(struct session *session, uint64_t position);
/* Updates the total of buffered bytes, and enforces its limit. */
void session_count_buffers(struct session *session);
int64_t sessions_read_stopwatch(const struct sessions *sessions);

/* session.c */
void session_run(struct session *session);
/* Logs why, unless `format` is NULL. */
void session_end(struct session *session, enum session_phase phase, const char *format, ...)
    PRINTF_LIKE(3, 4);
void session_silence(struct session *session, int64_t rule);
/* Holds the next request back. */
void session_delay(struct session *session, int64_t delay_ms);
/* The output, with room to add to. */
struct output *session_open_output(struct session *session);

static inline bool session_must_log_in(const struct session *session)
{
    return session->endpoint.login != NULL && session->endpoint.login->phase != LOGIN_SUCCEEDED;
}

/* stages.c */
/* Runs one request, given without its size prefix. Returns false if it must be offered again. */
[[nodiscard]] bool stages_run(struct session *session, struct bytes frame);

/* dispatch.c */
struct pending *dispatch_begin(struct session *session, struct served_api *served,
                               const struct request_header *header);
/* One of these two follows: the first if it has run, and the second if it is not to run yet. */
void dispatch_settle(struct pending *pending, enum reply reply, size_t frame_size);
void dispatch_retire(struct session *session, struct pending *pending);
/* Moves the replies that may leave to the output. */
void dispatch_release_replies(struct session *session);
void dispatch_hurry(struct pending *pending);
/* Cuts the session's requests loose as it closes. */
void dispatch_abandon(struct session *session);
