/* What a request passes on its way to a handler. The list is at the end. */
#include "broker/api/faults.h"
#include "broker/api/request_log.h"
#include "broker/api/session_state.h"
#include "protocol/codec/frame.h"
#include "protocol/messages.h"
#include "protocol/support/byte_order.h"

constexpr size_t REQUEST_SPACE_SIZE = 8192;

/* Each stage may use what the earlier ones have filled in. */
struct passage {
    struct session *session;
    struct bytes frame;
    /* Apart from the pending's arena, so that a parked request holds only its response. */
    struct arena *arena;

    struct pending *pending;
    const void *request;
    const struct fault_rule *rule; /* The one that acts on it, or NULL. */
    enum reply reply;              /* What to do once a stage has stopped it. */
    bool is_put_back;              /* To be offered again, after session_delay(). */
};

static bool stop(struct passage *passage, enum reply reply)
{
    passage->reply = reply;
    return false;
}

static void take_bare_token(struct session *session, struct bytes token)
{
    struct arena arena = {0};
    struct bytes answer;
    if (login_step(session->endpoint.login, token, &arena, &answer)) {
        struct buffer *out = &session_open_output(session)->bytes;
        store_be32(buffer_extend(out, FRAME_PREFIX_SIZE), (int32_t)answer.size);
        buffer_append(out, answer.data, answer.size);
    } else {
        session_end(session, SESSION_CLOSING, "%s", answer.data);
    }
    arena_free(&arena);
}

/* Keeps a session on a SASL listener to ApiVersions and SASL until it has logged in. */
static bool pass_login_gate(struct passage *passage)
{
    struct session *session = passage->session;
    if (!session_must_log_in(session))
        return true;

    enum login_phase phase = session->endpoint.login->phase;
    int key = passage->frame.size >= sizeof(int16_t) ? load_be16(passage->frame.data) : -1;
    if (phase == LOGIN_AWAITS_HANDSHAKE
            ? key == API_VERSIONS_KEY || key == sasl_handshake_api.key
            : phase == LOGIN_AWAITS_REQUEST && key == sasl_authenticate_api.key)
        return true;
    if (phase == LOGIN_AWAITS_BARE_TOKEN)
        take_bare_token(session, passage->frame);
    else
        session_end(session, SESSION_CLOSING,
                    "it sent a request before logging in, and this listener requires SASL");
    return false;
}

static struct served_api *find_api(struct session *session, const struct request_header *header)
{
    struct served_api *served = api_table_find(session->sessions->broker->apis, header->api_key);

    if (served == NULL) {
        session_end(session, SESSION_CLOSING, "API key %d is not served", header->api_key);
    } else if (!versions_include(served->versions, header->version) &&
               header->api_key != API_VERSIONS_KEY) {
        session_end(session, SESSION_CLOSING, "%s v%d is not served; versions %d to %d are",
                    served->api->spec->name, header->version, served->versions.first,
                    served->versions.last);
        return NULL;
    }
    return served;
}

static void *decode_body(struct pending *pending, struct bytes body, struct arena *arena)
{
    struct exchange *exchange = &pending->call.exchange;
    const struct api *api = pending->served->api;

    if ((api->flags & API_KEEPS_REQUEST) != 0) {
        arena = &pending->arena;
        body = arena_copy(arena, body);
        exchange->client_id = arena_copy(arena, exchange->client_id);
    }
    struct decoder decoder = {
        .input = body,
        .arena = arena,
        .element_limit = pending->call.broker->env.settings->request_max_elements,
    };
    void *request = frame_decode_request(&decoder, api->spec, exchange->version);
    if (request == NULL)
        session_end(pending->session, SESSION_CLOSING, "%s v%d is malformed at %s: %s",
                    api->spec->name, exchange->version,
                    decoder.field != NULL ? decoder.field : "its tagged fields", decoder.fault);
    return request;
}

static bool decode(struct passage *passage)
{
    struct session *session = passage->session;
    struct decoder decoder = {.input = passage->frame};
    struct request_header header;

    if (!frame_decode_request_header(&decoder, &header)) {
        session_end(session, SESSION_CLOSING, "a request is malformed: %s", decoder.fault);
        return false;
    }
    bytes_replace(&session->client_id, header.client_id);
    struct served_api *served = find_api(session, &header);
    if (served == NULL)
        return false;

    struct pending *pending = passage->pending = dispatch_begin(session, served, &header);
    if (!versions_include(served->versions, header.version)) {
        /* What a client gets for too new an ApiVersions request, so that it can try again. */
        pending->call.exchange.version = 0;
        served->api->refuse(&pending->call, served->api->spec->request->defaults,
                            pending->call.exchange.response, KAFKA_UNSUPPORTED_VERSION);
        return stop(passage, REPLY_NOW);
    }
    passage->request = decode_body(pending, decoder.input, passage->arena);
    return passage->request != NULL || stop(passage, REPLY_CLOSE);
}

/* A delayed request is put back, and meets no second rule when it comes again. */
static bool match_fault_rules(struct passage *passage)
{
    struct session *session = passage->session;
    struct call *call = &passage->pending->call;

    if (call->broker->faults->rules != NULL && !session->delay_served)
        passage->rule = faults_match_request(call->broker->faults, passage->pending->served->api,
                                             call, passage->request);
    session->delay_served = passage->rule != NULL && passage->rule->action == FAULT_DELAY;
    if (!session->delay_served)
        return true;
    session_delay(session, passage->rule->delay_ms);
    passage->is_put_back = true;
    return false;
}

static bool log_request(struct passage *passage)
{
    struct pending *pending = passage->pending;
    struct request_log *log = pending->call.broker->request_log;

    if (log->is_on)
        pending->logged =
            request_log_add(log, &(struct request_arrival){
                                     pending->served->api->spec, &pending->call,
                                     pending->correlation_id, passage->request, passage->frame.size,
                                     passage->rule != NULL ? passage->rule->id : NO_FAULT_RULE});
    return true;
}

/* A rule that fails only a part of the request acts later, in the resolvers. */
static bool act_on_fault_rule(struct passage *passage)
{
    const struct fault_rule *rule = passage->rule;
    struct pending *pending = passage->pending;

    if (rule == NULL || pending->call.faults != NULL)
        return true;
    if (rule->action == FAULT_ERROR)
        return stop(passage,
                    faults_refuse(rule, pending->served->api, &pending->call, passage->request));
    if (rule->action == FAULT_DISCONNECT)
        return stop(passage, REPLY_CLOSE);
    if (rule->action == FAULT_SILENCE) {
        session_silence(passage->session, rule->id);
        return stop(passage, REPLY_NONE);
    }
    pending->loses_reply = true;
    session_end(passage->session, SESSION_CLOSING, NULL);
    return true;
}

static bool run_handler(struct passage *passage)
{
    struct pending *pending = passage->pending;

    pending->in_handler = true;
    enum reply reply = pending->served->api->handle(&pending->call, passage->request,
                                                    pending->call.exchange.response);
    pending->in_handler = false;
    return stop(passage, reply);
}

/* The stages, in order. Each returns whether the request goes on. A quota would go just before the
 * handler, and hold a client back as match_fault_rules() does. */
static void pass_stages(struct passage *passage)
{
    // clang-format off
    (void)(pass_login_gate(passage) &&
           decode(passage) &&
           match_fault_rules(passage) &&
           log_request(passage) &&
           act_on_fault_rule(passage) &&
           run_handler(passage));
    // clang-format on
}

bool stages_run(struct session *session, struct bytes frame)
{
    alignas(8) char space[REQUEST_SPACE_SIZE];
    struct arena arena = arena_over(space, sizeof space);
    struct passage passage = {session, frame, &arena};

    if (!session->peer->silenced)
        pass_stages(&passage);
    if (passage.is_put_back)
        dispatch_retire(session, passage.pending);
    else if (passage.pending != NULL)
        dispatch_settle(passage.pending, passage.reply, frame.size);
    arena_free(&arena);
    return !passage.is_put_back;
}
