#include "broker/api/connection/sasl/client_login.h"
#include "broker/api/connection/sasl/login.h"
#include "tests/unit/support/suite.h"

static struct settings settings;
static struct users users;
static struct bytes principal;
static struct login *login;
static struct arena arena;
static struct problem problem;

static void set_up(void)
{
    settings_init(&settings);
    ck_assert(
        settings_set(&settings, "sasl.users", "alice:old, a\\,b=c:x:y\\,z,alice:secret", &problem));
    ck_assert(
        settings_set(&settings, "listener.name.inside.plain.sasl.jaas.config",
                     "org.apache.kafka.common.security.plain.PlainLoginModule required "
                     "username=\"broker\" password=own user_bob = \"b;\\\"ob\"\n user_eve='e';",
                     &problem));
    ck_assert_msg(users_load(&users, &settings, "INSIDE", &problem), "%s", problem.text);
}

static void tear_down(void)
{
    login_free(login);
    users_free(&users);
    settings_free(&settings);
    arena_free(&arena);
}

static void begin(enum mechanism mechanism)
{
    login_free(login);
    login = login_new(&users, &principal);
    ck_assert(login_choose(login, mechanism_name(mechanism), false));
}

static bool carry(struct token_carrier *carrier, struct bytes token, struct bytes *answer,
                  struct problem *failure)
{
    return login_step(login, token, &arena, answer) || problem_set(failure, "%s", answer->data);
}

static bool gets_in(enum mechanism mechanism, const char *name, const char *password)
{
    begin(mechanism);
    bool succeeded =
        client_login_run(&(struct credentials){mechanism, bytes_of(name), bytes_of(password)},
                         &(struct token_carrier){carry}, &problem);
    ck_assert_int_eq(login->phase, succeeded ? LOGIN_SUCCEEDED : LOGIN_FAILED);
    return succeeded;
}

START_TEST(only_the_right_password_gets_in)
{
    for (enum mechanism mechanism = 0; mechanism < MECHANISM_COUNT; mechanism++) {
        ck_assert(gets_in(mechanism, "alice", "secret"));
        ck_assert(gets_in(mechanism, "a,b=c", "x:y,z"));
        ck_assert(!gets_in(mechanism, "alice", "old"));
        ck_assert(!gets_in(mechanism, "alice", "secre"));
        ck_assert(!gets_in(mechanism, "alice", ""));
        ck_assert(!gets_in(mechanism, "nobody", "secret"));
        ck_assert(!gets_in(mechanism, "", ""));
    }
}

START_TEST(jaas_users_are_for_plain_on_their_listener)
{
    ck_assert(gets_in(MECHANISM_PLAIN, "bob", "b;\"ob"));
    ck_assert(gets_in(MECHANISM_PLAIN, "eve", "e"));
    ck_assert(!gets_in(MECHANISM_PLAIN, "broker", "own"));
    ck_assert(!gets_in(MECHANISM_SCRAM_SHA_256, "eve", "e"));
    users_free(&users);
    ck_assert(users_load(&users, &settings, "OUTSIDE", &problem));
    ck_assert(!gets_in(MECHANISM_PLAIN, "eve", "e"));
}

/* The example in RFC 7677, section 3. */
START_TEST(scram_gives_the_published_proofs)
{
    const char *nonce = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
    struct scram_keys keys =
        scram_derive_keys(MECHANISM_SCRAM_SHA_256, BYTES("pencil"),
                          scram_from_base64(BYTES("W22ZaJ0SNY7soEsUEjb6gQ=="), &arena), 4096);
    struct scram_proofs proofs =
        scram_prove(MECHANISM_SCRAM_SHA_256, &keys, BYTES("n=user,r=rOprNGfwEbeRWgbNEkqO"),
                    arena_printf(&arena, "r=%s,s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096", nonce),
                    arena_printf(&arena, "c=biws,r=%s", nonce), &arena);
    assert_bytes(proofs.client, "dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=");
    assert_bytes(proofs.server, "6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
}

START_TEST(malformed_tokens_are_refused)
{
    const struct bytes plain[] = {NULL_BYTES, BYTES("alice\0secret"), BYTES("\0alice\0secret\0"),
                                  BYTES("bob\0alice\0secret")};
    const char *first[] = {"",
                           "n",
                           "n,,",
                           "n,,n=alice",
                           "n,,n=alice,r=",
                           "p=tls-unique,,n=alice,r=x",
                           "n,a=bob,n=alice,r=x",
                           "n,x,n=alice,r=x"};
    const char *endings[] = {"", ",", ",p=", ",p=AAAA", "x,p=AAAA", ",x"};
    struct bytes answer;
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        begin(MECHANISM_PLAIN);
        ck_assert(!login_step(login, plain[i], &arena, &answer));
    }
    for (size_t i = 0; i < COUNT_OF(first); i++) {
        begin(MECHANISM_SCRAM_SHA_256);
        ck_assert_msg(!login_step(login, bytes_of(first[i]), &arena, &answer), "%s", first[i]);
    }
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        begin(MECHANISM_SCRAM_SHA_256);
        ck_assert(login_step(login, BYTES("n,a=alice,n=alice,r=x"), &arena, &answer));
        struct bytes final = arena_printf(&arena, "c=biws,r=%s%s", login->nonce.data, endings[i]);
        ck_assert(!login_step(login, final, &arena, &answer));
    }
}

static struct bytes recorded[2];

static bool record(struct token_carrier *carrier, struct bytes token, struct bytes *answer,
                   struct problem *failure)
{
    recorded[login->user != NULL] = arena_copy(&arena, token);
    return carry(carrier, token, answer, failure);
}

START_TEST(a_recorded_exchange_does_not_get_in_again)
{
    struct bytes answer;
    begin(MECHANISM_SCRAM_SHA_512);
    ck_assert(client_login_run(
        &(struct credentials){MECHANISM_SCRAM_SHA_512, BYTES("alice"), BYTES("secret")},
        &(struct token_carrier){record}, &problem));
    begin(MECHANISM_SCRAM_SHA_512);
    ck_assert(login_step(login, recorded[0], &arena, &answer));
    ck_assert(!login_step(login, recorded[1], &arena, &answer));
}

START_TEST(bad_lists_of_users_are_refused_without_quoting_them)
{
    const char *const cases[][2] = {
        {"sasl.users", "hunter2"},
        {"sasl.users", ""},
        {"sasl.jaas.config",
         "org.apache.kafka.common.security.plain.PlainLoginModule required user_a=\"hunter2"},
        {"sasl.jaas.config",
         "org.apache.kafka.common.security.plain.PlainLoginModule required user_a=hunter2"},
        {"sasl.jaas.config", "hunter2 required;"},
        {"sasl.enabled.mechanisms", "GSSAPI"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        users_free(&users);
        settings_free(&settings);
        settings_init(&settings);
        ck_assert(settings_set(&settings, "sasl.users", "a:b", &problem));
        ck_assert(settings_set(&settings, cases[i][0], cases[i][1], &problem));
        ck_assert_msg(!users_load(&users, &settings, "A", &problem), "%s", cases[i][1]);
        ck_assert_ptr_null(strstr(problem.text, "hunter2"));
    }
}

RUN_TESTS(set_up, tear_down, only_the_right_password_gets_in,
          jaas_users_are_for_plain_on_their_listener, scram_gives_the_published_proofs,
          malformed_tokens_are_refused, a_recorded_exchange_does_not_get_in_again,
          bad_lists_of_users_are_refused_without_quoting_them)
