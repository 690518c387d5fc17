/* The broker's side of one connection's SASL exchange. */
#pragma once

#include "broker/api/connection/sasl/users.h"

enum login_phase {
    LOGIN_AWAITS_HANDSHAKE,
    LOGIN_AWAITS_REQUEST,    /* For SaslAuthenticate, after version 1 of the handshake. */
    LOGIN_AWAITS_BARE_TOKEN, /* For a frame with no header, after version 0. */
    LOGIN_FAILED,
    LOGIN_SUCCEEDED,
};

struct login {
    struct users *users;
    enum login_phase phase;
    enum mechanism mechanism;
    struct bytes *principal;
    struct user *user;
    /* SCRAM, between its two rounds. */
    struct bytes client_first, server_first, nonce;
    struct arena arena;
};

/* A success puts a copy of the user's name in *principal, for bytes_free(). */
struct login *login_new(struct users *users, struct bytes *principal);
/* False if the listener does not offer the mechanism. */
[[nodiscard]] bool login_choose(struct login *login, struct bytes mechanism, bool has_bare_tokens);

/* *answer, in `arena`, is the token to send back. After false it is the reason for the refusal,
 * which has a NUL after its end and repeats nothing that the client sent. */
[[nodiscard]] bool login_step(struct login *login, struct bytes token, struct arena *arena,
                              struct bytes *answer);
/* Accepts NULL. */
void login_free(struct login *login);
