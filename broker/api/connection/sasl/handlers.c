#include "broker/api/handlers.h"
#include "broker/api/connection/sasl/login.h"

static bool is_in_phase(const struct call *call, enum login_phase phase)
{
    return call->endpoint->login != NULL && call->endpoint->login->phase == phase;
}

enum reply handle_sasl_handshake(struct call *call, const struct sasl_handshake_request *request,
                                 struct sasl_handshake_response *response)
{
    struct login *login = call->endpoint->login;
    if (!is_in_phase(call, LOGIN_AWAITS_HANDSHAKE)) {
        response->error_code = KAFKA_ILLEGAL_SASL_STATE;
        return REPLY_NOW;
    }
    response->mechanisms = login->users->mechanisms;
    if (!login_choose(login, request->mechanism, call->exchange.version == 0)) {
        response->error_code = KAFKA_UNSUPPORTED_SASL_MECHANISM;
        call->close_reason = "its SASL mechanism is not among sasl.enabled.mechanisms";
    }
    return REPLY_NOW;
}

DEFINE_PLAIN_REFUSAL(sasl_handshake)

enum reply handle_sasl_authenticate(struct call *call,
                                    const struct sasl_authenticate_request *request,
                                    struct sasl_authenticate_response *response)
{
    struct bytes answer;
    if (!is_in_phase(call, LOGIN_AWAITS_REQUEST)) {
        response->error_code = KAFKA_ILLEGAL_SASL_STATE;
        response->error_message =
            BYTES("SaslAuthenticate request received after successful authentication");
    } else if (login_step(call->endpoint->login, request->auth_bytes, call->exchange.arena,
                          &answer)) {
        response->auth_bytes = answer;
    } else {
        response->error_code = KAFKA_SASL_AUTHENTICATION_FAILED;
        response->error_message = answer;
        call->close_reason = answer.data;
    }
    return REPLY_NOW;
}

void refuse_sasl_authenticate(struct call *call, const struct sasl_authenticate_request *request,
                              struct sasl_authenticate_response *response, enum kafka_error error)
{
    response->error_code = error;
    response->error_message = NULL_BYTES;
}
