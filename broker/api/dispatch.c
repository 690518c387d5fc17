/* A request from its arrival until its reply, encoded, leaves in its turn. See also stages.c. */
#include "broker/api/request_log.h"
#include "broker/api/session_state.h"
#include "protocol/support/map.h"

/* Pending requests */

static void on_finish(struct exchange *exchange);

struct pending *dispatch_begin(struct session *session, struct served_api *served,
                               const struct request_header *header)
{
    struct sessions *sessions = session->sessions;
    struct pending *pending =
        sessions->free_pending != NULL ? sessions->free_pending : xmalloc(sizeof *pending);

    sessions->free_pending = NULL;
    memset(pending, 0, offsetof(struct pending, arena));
    pending->arena = arena_over(pending->arena_space, sizeof pending->arena_space);
    pending->session = session;
    pending->served = served;
    pending->correlation_id = header->correlation_id;
    pending->timing_weight =
        api_timing_weight(&served->counts, sessions->broker->env.clock->real_ms);
    if (pending->timing_weight > 0)
        pending->arrived_us = sessions_read_stopwatch(sessions);
    pending->call.broker = sessions->broker;
    pending->call.endpoint = &session->endpoint;

    struct exchange *exchange = &pending->call.exchange;
    exchange->version = header->version;
    exchange->client_id = header->client_id;
    exchange->arena = &pending->arena;
    exchange->response = schema_new(served->api->spec->response, &pending->arena);
    exchange->finish = on_finish;
    peer_hold(&exchange->peer, session->peer);
    DL_APPEND(session->pendings, pending);
    return pending;
}

static void pending_free(struct pending *pending)
{
    struct sessions *sessions = pending->call.broker->sessions;

    output_free(pending->reply);
    peer_hold(&pending->call.exchange.peer, NULL);
    arena_free(&pending->arena);
    if (sessions->free_pending == NULL)
        sessions->free_pending = pending;
    else
        free(pending);
}

static void hold(struct pending *pending, size_t size)
{
    pending->session->pending_size += size - pending->held_size;
    pending->held_size = size;
}

static void remove_pending(struct session *session, struct pending *pending)
{
    hold(pending, 0);
    DL_DELETE(session->pendings, pending);
    if (session->parked == pending)
        session->parked = NULL;
}

void dispatch_retire(struct session *session, struct pending *pending)
{
    remove_pending(session, pending);
    pending_free(pending);
}

/* Replies */

static bool may_leave(const struct pending *pending)
{
    return store_is_durable(pending->call.broker->env.store, pending->call.journal_position);
}

static bool is_withheld(const struct pending *pending)
{
    return pending->loses_reply || pending->session->peer->silenced ||
           pending->session->phase == SESSION_DROPPED;
}

/* Encodes the response, straight into the session's output if nothing keeps it waiting.
 * Returns whether it went there. */
static bool finish(struct pending *pending)
{
    struct call *call = &pending->call;
    struct session *session = pending->session;
    const struct api *api = pending->served->api;

    pending->finished = true;
    if (pending->served->is_about_groups && !call->has_succeeded)
        api_count_error(pending->served, call->exchange.response);
    if ((api->flags & API_SKIPS_JOURNAL) == 0)
        call->journal_position = store_position(call->broker->env.store);

    bool is_next = session != NULL && session->pendings == pending && !is_withheld(pending) &&
                   may_leave(pending);
    if (!is_next)
        pending->reply = output_new();
    struct output *output = is_next ? session_open_output(session) : pending->reply;
    size_t old_size = output_size(output);
    bool fits = output_add_response(output, api->spec, call->exchange.version,
                                    pending->correlation_id, call->exchange.response);
    if (pending->logged != 0 && fits)
        request_log_add_response(call->broker->request_log, pending->logged,
                                 call->exchange.response, output_size(output) - old_size);
    if (session == NULL)
        return false;
    if (!fits) {
        pending->loses_reply = true;
        session_end(session, SESSION_CLOSING, "the reply to %s is too large to encode",
                    api->spec->name);
    }
    if (session->parked == pending)
        session->parked = NULL;
    hold(pending, sizeof *pending + output_size(pending->reply));
    return is_next && fits;
}

static void count(const struct pending *pending)
{
    struct api_counts *counts = &pending->served->counts;

    counts->requests++;
    if (pending->timing_weight > 0)
        latencies_add(&counts->latencies,
                      sessions_read_stopwatch(pending->session->sessions) - pending->arrived_us,
                      pending->timing_weight);
}

static void on_finish(struct exchange *exchange)
{
    struct pending *pending = CONTAINER_OF(exchange, struct pending, call.exchange);
    struct session *session = pending->session;
    bool has_left = finish(pending);

    if (pending->in_handler)
        return;
    if (session == NULL) {
        pending_free(pending);
        return;
    }
    session_make_ready(session);
    /* Now, so that the replies to a large group reuse the memory of its requests. */
    if (has_left) {
        count(pending);
        dispatch_retire(session, pending);
    }
}

static void give_up_replies(struct session *session)
{
    session_end(session, SESSION_CLOSING, NULL);
    dispatch_abandon(session);
}

static void queue_reply(struct pending *pending)
{
    struct session *session = pending->session;

    if (session->output == NULL)
        session->output = pending->reply;
    else
        output_move(session->output, pending->reply);
    pending->reply = NULL;
}

void dispatch_release_replies(struct session *session)
{
    struct pending *pending;

    while ((pending = session->pendings) != NULL && pending->finished) {
        if (!may_leave(pending)) {
            session_await_journal(session, pending->call.journal_position);
            return;
        }
        count(pending);
        if (pending->loses_reply) {
            give_up_replies(session);
            return;
        }
        if (pending->reply != NULL && !is_withheld(pending))
            queue_reply(pending);
        dispatch_retire(session, pending);
    }
}

void dispatch_hurry(struct pending *pending)
{
    struct exchange *exchange = &pending->call.exchange;
    void (*hurry)(struct exchange *) = exchange->hurry;

    exchange->hurry = NULL;
    if (hurry != NULL)
        hurry(exchange);
}

void dispatch_abandon(struct session *session)
{
    while (session->pendings != NULL) {
        struct pending *pending = session->pendings;
        remove_pending(session, pending);
        pending->session = NULL;
        if (pending->finished)
            pending_free(pending);
        else
            dispatch_hurry(pending);
    }
}

void dispatch_settle(struct pending *pending, enum reply reply, size_t frame_size)
{
    struct session *session = pending->session;
    const char *close_reason = pending->call.close_reason;

    if (reply == REPLY_CLOSE || close_reason != NULL)
        session_end(session, SESSION_CLOSING, close_reason != NULL ? "%s" : NULL, close_reason);
    if (pending->call.ends_turn)
        session_delay(session, 1);
    if (reply == REPLY_NONE || reply == REPLY_CLOSE) {
        pending->finished = true;
        pending->call.journal_position = 0;
    } else if (reply == REPLY_NOW) {
        finish(pending);
    } else if (!pending->finished) {
        bool keeps_request = (pending->served->api->flags & API_KEEPS_REQUEST) != 0;
        hold(pending, sizeof *pending + (keeps_request ? frame_size : 0));
        if (reply == REPLY_PARKED)
            session->parked = pending;
    }
    dispatch_release_replies(session);
}
