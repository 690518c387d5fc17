#include "broker/api/connection/sasl/client_login.h"

#include "broker/base/crypto.h"
#include "protocol/support/words.h"

/* As in Kafka. A broker that asks for more could keep a client busy for hours. */
constexpr int MOST_ITERATIONS = 16384;

static bool log_in_plain(const struct credentials *credentials, struct token_carrier *carrier,
                         struct arena *arena, struct problem *problem)
{
    struct bytes answer;
    struct bytes token = arena_printf(arena, "%c%.*s%c%.*s", '\0', BYTES_ARGS(credentials->name),
                                      '\0', BYTES_ARGS(credentials->password));
    return carrier->exchange(carrier, token, &answer, problem);
}

static bool log_in_scram(const struct credentials *credentials, struct token_carrier *carrier,
                         struct arena *arena, struct problem *problem)
{
    struct bytes answer;
    struct bytes own_nonce = scram_nonce(arena);
    struct bytes name = scram_escape(credentials->name, arena);
    struct bytes first = arena_printf(arena, "n=%.*s,r=%s", BYTES_ARGS(name), own_nonce.data);
    if (!carrier->exchange(carrier, arena_printf(arena, "n,,%s", first.data), &answer, problem))
        return false;

    int64_t iterations;
    struct bytes server_first = arena_copy(arena, answer);
    struct bytes rest = server_first;
    struct bytes nonce = scram_take(&rest, 'r');
    struct bytes salt = scram_from_base64(scram_take(&rest, 's'), arena);
    if (!bytes_starts_with(nonce, own_nonce) || bytes_is_null(salt) ||
        !bytes_to_integer(scram_take(&rest, 'i'), &iterations) || iterations < SCRAM_ITERATIONS ||
        iterations > MOST_ITERATIONS)
        return problem_set(problem, "the broker's SCRAM challenge is malformed");

    struct scram_keys keys =
        scram_derive_keys(credentials->mechanism, credentials->password, salt, (int)iterations);
    struct bytes final = arena_printf(arena, "c=biws,r=%.*s", BYTES_ARGS(nonce));
    struct scram_proofs proofs =
        scram_prove(credentials->mechanism, &keys, first, server_first, final, arena);
    return carrier->exchange(carrier,
                             arena_printf(arena, "%s,p=%s", final.data, proofs.client.data),
                             &answer, problem) &&
           (crypto_secrets_equal(scram_take(&answer, 'v'), proofs.server) ||
            problem_set(problem, "the broker could not show that it knows the password"));
}

bool client_login_run(const struct credentials *credentials, struct token_carrier *carrier,
                      struct problem *problem)
{
    struct arena arena = {0};
    crypto_start();
    bool succeeded = credentials->mechanism == MECHANISM_PLAIN
                         ? log_in_plain(credentials, carrier, &arena, problem)
                         : log_in_scram(credentials, carrier, &arena, problem);
    arena_free(&arena);
    return succeeded;
}
