/* Logins by a client that does not know the password, and a client's side of one with a broker that
 * answers anything. Nobody may get in. */
#include "broker/api/connection/sasl/client_login.h"
#include "broker/api/connection/sasl/login.h"
#include "broker/cluster/cluster.h"
#include "protocol/messages.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/stage.h"

#define PASSWORD "correct horse"

/* Loaded once, since SCRAM's keys are slow to make. */
static struct users *known_users(void)
{
    static struct settings settings;
    static struct users users;
    struct problem problem;
    if (users.all != NULL)
        return &users;
    settings_init(&settings);
    if (!settings_set(&settings, "sasl.users", "a:" PASSWORD, &problem) ||
        !users_load(&users, &settings, "SASL_PLAINTEXT", &problem))
        found("%s", problem.text);
    return &users;
}

/* The fuzzer could never guess the broker's nonce, so the second token is given it. */
static void send_tokens(struct bytes input)
{
    struct arena arena = {0};
    struct bytes principal = NULL_BYTES;
    struct login *login = login_new(known_users(), &principal);
    struct bytes answer;
    (void)login_choose(login, mechanism_name(take_below(&input, MECHANISM_COUNT)), false);
    if (login_step(login, take_piece(&input), &arena, &answer) && login->user != NULL) {
        struct bytes head = take_piece(&input);
        (void)login_step(login,
                         arena_printf(&arena, "%.*s%s%.*s", BYTES_ARGS(head), login->nonce.data,
                                      BYTES_ARGS(input)),
                         &arena, &answer);
    }
    if (login->phase == LOGIN_SUCCEEDED)
        found("a login succeeded without the password");
    login_free(login);
    bytes_free(principal);
    arena_free(&arena);
}

/* Ends each exchange with a request that would create a topic. */
static void send_frames(struct bytes input)
{
    struct stage *stage = stage_new((const char *[]){"memory", "true", NULL});
    struct connection *connection = &stage->connections[0];
    struct metadata_request_topic topic = {.name = BYTES("intruder")};
    stage->users = known_users();
    while (input.size > 0) {
        uint8_t choice = take_byte(&input);
        struct sasl_handshake_request handshake = {mechanism_name(choice % MECHANISM_COUNT)};
        struct bytes piece = choice < 64 ? NULL_BYTES : take_piece(&input);
        if (choice < 64)
            stage_request(connection, &sasl_handshake_api, choice / 32, &handshake);
        else if (choice < 128)
            stage_request(connection, &sasl_authenticate_api, choice % 3,
                          &(struct sasl_authenticate_request){piece});
        else if (choice < 192)
            stage_compose_any(connection, &piece);
        else
            stage_send(connection, piece);
    }
    stage_request(connection, &metadata_api, 0, &(struct metadata_request){.topics = {&topic, 1}});
    if (cluster_find_topic(stage->broker->cluster, topic.name) != NULL)
        found("a request was served without a login");
    stage_free(stage);
}

struct false_broker {
    struct token_carrier carrier;
    struct bytes input;
    struct arena arena;
};

/* Its first answer starts with the client's nonce. */
static bool answer_anything(struct token_carrier *carrier, struct bytes token, struct bytes *answer,
                            struct problem *problem)
{
    struct false_broker *broker = CONTAINER_OF(carrier, struct false_broker, carrier);
    struct bytes piece = take_piece(&broker->input);
    bool is_first = bytes_starts_with(token, BYTES("n,,n=a,"));
    *answer = is_first ? arena_printf(&broker->arena, "%s%.*s", strstr(token.data, "r="),
                                      BYTES_ARGS(piece))
                       : piece;
    return true;
}

static void meet_false_broker(struct bytes input)
{
    const struct credentials credentials = {MECHANISM_SCRAM_SHA_256, BYTES("a"), BYTES(PASSWORD)};
    struct false_broker broker = {{answer_anything}, input};
    if (client_login_run(&credentials, &broker.carrier, &(struct problem){0}))
        found("the client trusted a broker that does not know the password");
    arena_free(&broker.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    void (*const parts[])(struct bytes) = {send_tokens, send_frames, meet_false_broker};
    struct bytes input = {(const char *)data, size};
    size_t part = take_below(&input, COUNT_OF(parts));
    if (memmem(data, size, PASSWORD, strlen(PASSWORD)) == NULL)
        parts[part](input);
    return 0;
}
