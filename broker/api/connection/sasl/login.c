#include "broker/api/connection/sasl/login.h"

#include <stdlib.h>

#include "broker/base/crypto.h"

/* What is kept of a first SCRAM message until the second. */
constexpr int LONGEST_SCRAM_TOKEN = 4096;

static const char other_identity[] =
    "Authentication failed: Client requested an authorization id that is different from username";

struct login *login_new(struct users *users, struct bytes *principal)
{
    struct login *login = xcalloc(1, sizeof *login);
    login->users = users;
    login->principal = principal;
    return login;
}

bool login_choose(struct login *login, struct bytes mechanism, bool has_bare_tokens)
{
    login->phase = LOGIN_FAILED;
    FOR_EACH (offered, login->users->mechanisms) {
        if (bytes_equal(*offered, mechanism)) {
            login->mechanism = (enum mechanism)list_index_of(bytes_of(mechanism_names), mechanism);
            login->phase = has_bare_tokens ? LOGIN_AWAITS_BARE_TOKEN : LOGIN_AWAITS_REQUEST;
        }
    }
    return login->phase != LOGIN_FAILED;
}

static bool refuse(struct bytes *answer, const char *reason)
{
    *answer = bytes_of(reason);
    return false;
}

static bool step_plain(struct login *login, struct bytes token, struct arena *arena,
                       struct bytes *answer)
{
    int parts = 1;
    for (size_t i = 0; i < token.size; i++)
        parts += token.data[i] == '\0';
    if (parts != 3)
        return refuse(answer,
                      arena_printf(arena, "Invalid SASL/PLAIN response: expected 3 tokens, got %d",
                                   MIN(parts, 4))
                          .data);

    struct bytes identity = bytes_take_until(&token, '\0');
    struct bytes name = bytes_take_until(&token, '\0');
    if (name.size == 0)
        return refuse(answer, "Authentication failed: username not specified");
    if (token.size == 0)
        return refuse(answer, "Authentication failed: password not specified");
    /* An unknown name takes as long as a wrong password. */
    const struct user *user = login->user = users_find(login->users, MECHANISM_PLAIN, name);
    if (!crypto_secrets_equal(token, user != NULL ? user->password : BYTES("")) || user == NULL)
        return refuse(answer, "Authentication failed: Invalid username or password");
    if (identity.size > 0 && !bytes_equal(identity, name))
        return refuse(answer, other_identity);
    *answer = BYTES("");
    login->phase = LOGIN_SUCCEEDED;
    return true;
}

static bool refuse_scram(const struct login *login, const char *hint, struct arena *arena,
                         struct bytes *answer)
{
    return refuse(answer, arena_printf(arena,
                                       "Authentication failed during authentication due to invalid "
                                       "credentials with SASL mechanism %.*s%s",
                                       BYTES_ARGS(mechanism_name(login->mechanism)), hint)
                              .data);
}

/* n,[a=IDENTITY],n=NAME,r=NONCE[,EXTENSIONS] */
static bool start_scram(struct login *login, struct bytes token, struct arena *arena,
                        struct bytes *answer)
{
    struct bytes rest = arena_copy(&login->arena, token);
    struct bytes binding = bytes_take_until(&rest, ',');
    struct bytes identity_field = bytes_take_until(&rest, ',');
    struct bytes identity = scram_take(&identity_field, 'a');
    login->client_first = rest;
    struct bytes name = scram_take(&rest, 'n');
    struct bytes client_nonce = scram_take(&rest, 'r');

    struct user *user = users_find(login->users, login->mechanism, name);
    if (!bytes_equal(binding, BYTES("n")) || identity_field.size > 0 || client_nonce.size == 0 ||
        user == NULL)
        return refuse_scram(login, "", arena, answer);
    if (identity.size > 0 && !bytes_equal(identity, name))
        return refuse(answer, other_identity);

    login->user = user;
    users_keys(user, login->mechanism);
    login->nonce =
        arena_printf(&login->arena, "%.*s%s", BYTES_ARGS(client_nonce), scram_nonce(arena).data);
    login->server_first =
        arena_printf(&login->arena, "r=%s,s=%s,i=%d", login->nonce.data,
                     scram_to_base64((struct bytes){user->salt, sizeof user->salt}, arena).data,
                     SCRAM_ITERATIONS);
    *answer = arena_copy(arena, login->server_first);
    return true;
}

/* c=HEADER,r=NONCE[,EXTENSIONS],p=PROOF */
static bool finish_scram(struct login *login, struct bytes token, struct arena *arena,
                         struct bytes *answer)
{
    struct bytes rest = token;
    struct bytes header = scram_take(&rest, 'c');
    struct bytes nonce = scram_take(&rest, 'r');
    if (nonce.size > login->nonce.size &&
        memmem(nonce.data, nonce.size, login->nonce.data, login->nonce.size) != NULL)
        return refuse_scram(login,
                            ": the client repeats its nonce, as old versions of librdkafka do, and "
                            "Kafka 4 refuses that too",
                            arena, answer);
    if (bytes_is_null(header) || !bytes_equal(nonce, login->nonce) || rest.size == 0)
        return refuse_scram(login, "", arena, answer);

    const char *last_comma = memrchr(token.data, ',', token.size);
    struct bytes signed_part = {token.data, (size_t)(last_comma - token.data)};
    struct bytes proof_field = {last_comma + 1, token.size - signed_part.size - 1};
    struct scram_proofs proofs =
        scram_prove(login->mechanism, users_keys(login->user, login->mechanism),
                    login->client_first, login->server_first, signed_part, arena);
    if (!crypto_secrets_equal(scram_take(&proof_field, 'p'), proofs.client))
        return refuse_scram(login, "", arena, answer);
    *answer = arena_printf(arena, "v=%s", proofs.server.data);
    login->phase = LOGIN_SUCCEEDED;
    return true;
}

static bool step_scram(struct login *login, struct bytes token, struct arena *arena,
                       struct bytes *answer)
{
    if (token.size == 0 || token.size > LONGEST_SCRAM_TOKEN ||
        memchr(token.data, '\0', token.size) != NULL)
        return refuse_scram(login, "", arena, answer);
    return login->user == NULL ? start_scram(login, token, arena, answer)
                               : finish_scram(login, token, arena, answer);
}

bool login_step(struct login *login, struct bytes token, struct arena *arena, struct bytes *answer)
{
    static const typeof(&step_plain) steps[] = {
#define MECHANISM(id, name, step, digest) step,
#include "broker/api/connection/sasl/mechanisms.def"
#undef MECHANISM
    };
    if (!steps[login->mechanism](login, token, arena, answer))
        login->phase = LOGIN_FAILED;
    if (login->phase == LOGIN_SUCCEEDED)
        bytes_replace(login->principal, login->user->name);
    if (login->phase >= LOGIN_FAILED)
        arena_free(&login->arena);
    return login->phase != LOGIN_FAILED;
}

void login_free(struct login *login)
{
    if (login != NULL)
        arena_free(&login->arena);
    free(login);
}
