#include "broker/api/session.h"

#include <stdlib.h>

#include "broker/api/session_state.h"
#include "protocol/codec/frame.h"
#include "protocol/support/byte_order.h"

constexpr int USUAL_READ_SIZE = 64 * 1024;
/* Room is set aside this far past what has arrived, however large the frame claims to be. */
constexpr int LONGEST_READ_SIZE = 1024 * 1024 + USUAL_READ_SIZE;
/* Less unread input than this is copied out of the shared buffer; more keeps the buffer. */
constexpr int COPIED_INPUT_SIZE = 32 * 1024;
constexpr int LARGEST_SHARED_INPUT_SIZE = 4 * 1024 * 1024;
constexpr int LARGEST_SHARED_OUTPUT_SIZE = 256 * 1024;

static const struct env *env_of(const struct session *session)
{
    return &session->sessions->broker->env;
}

static void note_absence(struct session *session)
{
    if (peer_is_present(session->peer))
        session->peer->absent_since_ms = env_of(session)->clock->now_ms;
}

void session_silence(struct session *session, int64_t rule)
{
    note_absence(session);
    session->peer->silenced = true;
    session->silencing_rule = rule;
}

void session_end(struct session *session, enum session_phase phase, const char *format, ...)
{
    if (session->phase >= phase)
        return;
    session->phase = phase;
    note_absence(session);
    session->peer->connected = false;
    session_make_ready(session);
    if (format == NULL)
        return;

    struct buffer reason = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&reason, format, arguments);
    va_end(arguments);
    log_warning(env_of(session)->logger,
                "closing the connection from %s port %d (client \"%.*s\"): %s",
                session->peer->host.data + 1, session->remote_port, BYTES_ARGS(session->client_id),
                reason.data);
    buffer_free(&reason);
}

/* Buffers */

/* Keeps the larger of the two as the shared one, and leaves `buffer` zeroed. */
static void give_back(struct buffer *buffer, struct buffer *shared)
{
    if (buffer->capacity > shared->capacity && buffer->capacity <= LARGEST_SHARED_INPUT_SIZE) {
        struct buffer smaller = *shared;
        *shared = *buffer;
        shared->size = 0;
        *buffer = smaller;
    }
    if (buffer->data != NULL)
        buffer_free(buffer);
}

struct output *session_open_output(struct session *session)
{
    struct sessions *sessions = session->sessions;

    if (session->output == NULL) {
        session->output = sessions->shared_output != NULL ? sessions->shared_output : output_new();
        sessions->shared_output = NULL;
    }
    return session->output;
}

static void retire_output(struct session *session)
{
    struct output **shared = &session->sessions->shared_output;
    size_t capacity = session->output->bytes.capacity + session->output->splices.capacity;

    if (*shared == NULL && capacity <= LARGEST_SHARED_OUTPUT_SIZE)
        *shared = session->output;
    else
        output_free(session->output);
    session->output = NULL;
}

static void consume_input(struct session *session, size_t size)
{
    struct buffer *input = &session->input;
    size_t left = input->size - size;

    if (left > 0 && (left >= COPIED_INPUT_SIZE || input->capacity < USUAL_READ_SIZE)) {
        buffer_drop_front(input, size);
        return;
    }
    struct buffer rest = {0};
    if (left > 0)
        buffer_append(&rest, input->data + size, left);
    give_back(input, &session->sessions->shared_input);
    *input = rest;
}

/* How much of the first frame has yet to arrive, if its size is known. */
static size_t missing_size(const struct buffer *input)
{
    size_t whole = input->size < FRAME_PREFIX_SIZE
                       ? 0
                       : FRAME_PREFIX_SIZE + (size_t)(uint32_t)load_be32(input->data);
    return whole > input->size ? whole - input->size : 0;
}

char *session_input_space(struct session *session, size_t *size)
{
    struct buffer *input = &session->input;
    size_t missing = missing_size(input);

    if (input->size < COPIED_INPUT_SIZE) {
        struct buffer roomy = session->sessions->shared_input;
        session->sessions->shared_input = (struct buffer){0};
        if (input->data != NULL) {
            buffer_append(&roomy, input->data, input->size);
            buffer_free(input);
        }
        *input = roomy;
    }
    /* Stopping just past a large frame leaves the next one nothing to be moved. */
    *size = missing + input->size > USUAL_READ_SIZE && missing > 0
                ? MIN(missing + FRAME_PREFIX_SIZE, LONGEST_READ_SIZE)
                : USUAL_READ_SIZE;
    return buffer_reserve(input, *size);
}

/* Running requests */

static bool is_backed_up(const struct session *session)
{
    return output_size(session->output) + session->pending_size >=
           (size_t)env_of(session)->settings->connection_max_buffered_bytes;
}

static bool may_run(const struct session *session)
{
    return session->phase < SESSION_CLOSING && session->parked == NULL && !session->is_delayed &&
           !is_backed_up(session);
}

static int32_t largest_frame(const struct session *session)
{
    const struct settings *settings = env_of(session)->settings;
    return session_must_log_in(session) ? settings->sasl_server_max_receive_size
                                        : settings->socket_request_max_bytes;
}

static void refuse_frame_size(struct session *session, const char *prefix)
{
    static const char tls_handshake[] = {0x16, 0x03};
    const char *hint = "is it a Kafka client?";

    if (memcmp(prefix, tls_handshake, sizeof tls_handshake) == 0)
        hint = "it seems to speak TLS, and this listener does not";
    else if (memcmp(prefix, "GET ", 4) == 0 || memcmp(prefix, "POST", 4) == 0)
        hint = "it seems to speak HTTP, which belongs on the control port";
    session_end(session, SESSION_CLOSING, "a frame of %d bytes is not within %s (%d); %s",
                load_be32(prefix),
                session_must_log_in(session) ? "sasl.server.max.receive.size"
                                             : "socket.request.max.bytes",
                largest_frame(session), hint);
}

/* Returns how much of the input it has used. */
static size_t run_frames(struct session *session)
{
    const struct buffer *input = &session->input;
    size_t used = 0;

    while (input->size - used >= FRAME_PREFIX_SIZE) {
        if (session->parked != NULL &&
            (session->parked->call.exchange.yields || session->phase != SESSION_OPEN))
            dispatch_hurry(session->parked);
        if (!may_run(session))
            break;

        const char *prefix = input->data + used;
        int32_t size = load_be32(prefix);
        if (size < 0 || size > largest_frame(session)) {
            refuse_frame_size(session, prefix);
            break;
        }
        struct bytes frame = {prefix + FRAME_PREFIX_SIZE, (size_t)size};
        if (frame.size > input->size - used - FRAME_PREFIX_SIZE || !stages_run(session, frame))
            break;
        used += FRAME_PREFIX_SIZE + frame.size;
    }
    return session->peer->silenced || session->phase >= SESSION_CLOSING ? input->size : used;
}

static bool awaits_rest_of_request(const struct session *session)
{
    return session->input.size > 0 && may_run(session);
}

static bool is_setting_up(const struct session *session)
{
    return session->is_shaking_hands || session_must_log_in(session);
}

static void restart_idle_timer(struct session *session)
{
    const struct env *env = env_of(session);
    int64_t limit_ms = awaits_rest_of_request(session) || is_setting_up(session)
                           ? env->settings->connection_request_timeout_ms
                           : env->settings->connections_max_idle_ms;

    if (session->is_delayed)
        return;
    if (limit_ms >= 0)
        timer_start(env->clock, &session->timer, REAL_TIME, limit_ms);
    else
        timer_stop(env->clock, &session->timer);
}

void session_delay(struct session *session, int64_t delay_ms)
{
    session->is_delayed = true;
    timer_start(env_of(session)->clock, &session->timer, REAL_TIME, delay_ms);
}

void session_run(struct session *session)
{
    dispatch_release_replies(session);
    consume_input(session, run_frames(session));
    if (session->phase != SESSION_OPEN && session->parked != NULL)
        dispatch_hurry(session->parked);
    if (session->phase == SESSION_INPUT_ENDED && may_run(session))
        session_end(session, SESSION_CLOSING,
                    session->input.size > 0 ? "it ended in the middle of a request" : NULL);
    restart_idle_timer(session);
    session_count_buffers(session);
}

static void end_idle(struct session *session)
{
    const char *reason = NULL;

    if (awaits_rest_of_request(session))
        reason = "it sent part of a request, then nothing for connection.request.timeout.ms";
    else if (is_setting_up(session))
        reason = "it did not get through TLS or SASL within connection.request.timeout.ms";
    else if (output_size(session->output) > 0)
        reason = "it has read none of its replies for connections.max.idle.ms";
    session_end(session, SESSION_DROPPED, reason != NULL ? "%s" : NULL, reason);
}

static void on_timer(struct timer *timer)
{
    struct session *session = CONTAINER_OF(timer, struct session, timer);

    if (session->is_delayed)
        session_make_ready(session);
    else
        end_idle(session);
    session->is_delayed = false;
}

/* The transport's side */

struct session *session_open(struct broker *broker, const struct session_origin *origin)
{
    size_t address_size = strlen(origin->local_address);
    struct session *session = xmalloc(sizeof *session + address_size + 1);
    const char *address = memcpy(session + 1, origin->local_address, address_size + 1);
    struct peer *peer = peer_new(origin->remote_address);

    *session = (struct session){
        .sessions = broker->sessions,
        .endpoint = {origin->node_id,
                     origin->listener,
                     {address, address_size},
                     origin->users != NULL ? login_new(origin->users, &peer->principal) : NULL},
        .is_shaking_hands = origin->is_shaking_hands,
        .peer = peer,
        .notify = origin->notify,
        .owner = origin->owner,
        .timer.fire = on_timer,
        .remote_port = (uint16_t)origin->remote_port,
    };
    sessions_add(session, origin);
    restart_idle_timer(session);
    return session;
}

void session_close(struct session *session)
{
    struct sessions *sessions = session->sessions;

    session_end(session, SESSION_DROPPED, NULL);
    dispatch_abandon(session);
    session_count_buffers(session);
    sessions_remove(session);
    timer_stop(env_of(session)->clock, &session->timer);
    give_back(&session->input, &sessions->shared_input);
    output_free(session->output);
    bytes_free(session->client_id);
    login_free(session->endpoint.login);
    peer_hold(&session->peer, NULL);
    free(session);
}

void session_received(struct session *session, size_t size)
{
    session->input.size += size;
    session_run(session);
}

void session_input_ended(struct session *session)
{
    session_end(session, session->peer->silenced ? SESSION_DROPPED : SESSION_INPUT_ENDED, NULL);
}

void session_established(struct session *session, const char *principal)
{
    if (session->endpoint.login == NULL)
        session->peer->principal = bytes_dup(bytes_of(principal));
    session->is_shaking_hands = false;
}

void session_broke(struct session *session, const char *reason)
{
    session_end(session, SESSION_DROPPED, "TLS failed: %s", reason);
}

const struct output *session_output(const struct session *session)
{
    return session->output;
}

void session_sent(struct session *session, size_t size)
{
    if (is_backed_up(session))
        session_make_ready(session);
    output_consume(session->output, size);
    if (output_size(session->output) > 0)
        restart_idle_timer(session);
    else
        retire_output(session);
    session_count_buffers(session);
}

bool session_wants_input(const struct session *session)
{
    return session->phase == SESSION_OPEN &&
           (may_run(session) ||
            session->input.size < (size_t)env_of(session)->settings->connection_max_buffered_bytes);
}

bool session_is_over(const struct session *session)
{
    return session->phase == SESSION_DROPPED ||
           (session->phase == SESSION_CLOSING && session->pendings == NULL &&
            output_size(session->output) == 0);
}
