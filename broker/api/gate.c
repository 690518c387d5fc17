/* Keeps a session on a SASL listener to ApiVersions and SASL until it has logged in. */
#include "broker/api/session_state.h"
#include "protocol/codec/frame.h"
#include "protocol/messages.h"
#include "protocol/support/byte_order.h"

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

bool gate_intercepts(struct session *session, struct bytes frame)
{
    enum login_phase phase = session->endpoint.login->phase;
    int key = frame.size >= sizeof(int16_t) ? load_be16(frame.data) : -1;
    if (phase == LOGIN_AWAITS_BARE_TOKEN) {
        take_bare_token(session, frame);
        return true;
    }
    if (phase == LOGIN_AWAITS_HANDSHAKE
            ? key == API_VERSIONS_KEY || key == sasl_handshake_api.key
            : phase == LOGIN_AWAITS_REQUEST && key == sasl_authenticate_api.key)
        return false;
    session_end(session, SESSION_CLOSING,
                "it sent a request before logging in, and this listener requires SASL");
    return true;
}
