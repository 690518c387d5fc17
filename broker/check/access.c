#include "broker/check/access.h"

#include <signal.h>
#include <stdlib.h>

#include "broker/net/tls/context.h"
#include "protocol/codec/frame.h"
#include "protocol/errors.h"
#include "protocol/messages.h"

constexpr int SASL_VERSION = 1;

struct carrier {
    struct token_carrier tokens;
    struct link *link;
    int timeout_ms;
    struct arena arena;
};

static bool prepare_credentials(struct access *access, struct problem *problem)
{
    struct credentials *credentials = &access->credentials;
    int mechanism = access->mechanism != NULL
                        ? list_index_of(bytes_of(mechanism_names), bytes_of(access->mechanism))
                        : MECHANISM_PLAIN;
    if (mechanism < 0)
        return problem_set(problem, "--mechanism takes one of %s", mechanism_names);
    credentials->mechanism = (enum mechanism)mechanism;
    credentials->password = bytes_of(access->user);
    credentials->name = bytes_take_until(&credentials->password, ':');
    if (bytes_is_null(credentials->password))
        credentials->password = bytes_of(getenv("MUSTER_PASSWORD"));
    return (credentials->name.size > 0 && credentials->password.size > 0) ||
           problem_set(problem,
                       "write --user NAME:PASSWORD, or --user NAME with MUSTER_PASSWORD set");
}

bool access_prepare(struct access *access, struct problem *problem)
{
    if ((access->user != NULL || access->mechanism != NULL) &&
        !prepare_credentials(access, problem))
        return false;
    if (!access->uses_tls && access->authority_path == NULL && access->key_store_path == NULL)
        return true;

    const struct pem key_store = {"", access->key_store_path != NULL ? access->key_store_path : ""};
    const struct tls_setup setup = {
        .key = key_store,
        .chain = key_store,
        .key_password = "",
        .trusted = {"", access->authority_path != NULL ? access->authority_path : ""},
    };
    signal(SIGPIPE, SIG_IGN);
    access->tls = tls_client_context(&setup, problem);
    return access->tls != NULL;
}

static void *call(struct carrier *carrier, const struct api_spec *api, const void *request,
                  struct problem *problem)
{
    const struct request_header header = {api->key, SASL_VERSION, 0, BYTES("muster-check")};
    struct buffer frame = {0};
    struct decoder decoder = {.arena = &carrier->arena, .element_limit = INT16_MAX};
    int32_t correlation_id;
    void *response = NULL;

    frame_encode_request(api, &header, request, &frame);
    link_send(carrier->link, buffer_bytes(&frame));
    buffer_free(&frame);
    if (link_receive(carrier->link, carrier->timeout_ms, &decoder.input) == ARRIVAL_DONE)
        response = frame_decode_response(&decoder, api, SASL_VERSION, &correlation_id);
    if (response == NULL)
        problem_set(
            problem,
            "no proper reply to %s: does this listener want --tls, or a client certificate?",
            api->name);
    return response;
}

static bool exchange_token(struct token_carrier *tokens, struct bytes token, struct bytes *answer,
                           struct problem *problem)
{
    const struct sasl_authenticate_response *response =
        call(CONTAINER_OF(tokens, struct carrier, tokens), &sasl_authenticate_api,
             &(struct sasl_authenticate_request){token}, problem);
    if (response == NULL)
        return false;
    *answer = response->auth_bytes;
    return response->error_code == KAFKA_NONE ||
           problem_set(problem, "the login was refused: %.*s", BYTES_ARGS(response->error_message));
}

static bool log_in(const struct credentials *credentials, struct carrier *carrier,
                   struct problem *problem)
{
    struct bytes mechanism = mechanism_name(credentials->mechanism);
    const struct sasl_handshake_response *response =
        call(carrier, &sasl_handshake_api, &(struct sasl_handshake_request){mechanism}, problem);
    if (response == NULL)
        return false;
    if (response->error_code == KAFKA_ILLEGAL_SASL_STATE)
        return problem_set(problem, "this listener has no SASL: leave out --user");
    if (response->error_code != KAFKA_NONE)
        return problem_set(problem,
                           "this listener does not offer %.*s: choose another with --mechanism",
                           BYTES_ARGS(mechanism));
    return client_login_run(credentials, &carrier->tokens, problem);
}

struct link *access_connect(const struct access *access, const struct address *address,
                            int timeout_ms, struct problem *problem)
{
    struct carrier carrier = {
        {exchange_token}, link_open(address, access->tls, timeout_ms, problem), timeout_ms};
    if (carrier.link != NULL && access->user != NULL &&
        !log_in(&access->credentials, &carrier, problem)) {
        link_close(carrier.link);
        carrier.link = NULL;
    }
    arena_free(&carrier.arena);
    return carrier.link;
}

void access_free(struct access *access)
{
    tls_context_free(access->tls);
}
