#include "broker/api/connection/sasl/users.h"

#include "broker/base/crypto.h"

static const char blanks[] = " \t\r\n";

static void add_user(struct users *users, struct bytes name, struct bytes password,
                     bool is_plain_only)
{
    struct user *user = arena_alloc(&users->arena, sizeof *user);
    *user = (struct user){
        .name = name,
        .scram_name = scram_escape(name, &users->arena),
        .password = password,
        .is_plain_only = is_plain_only,
        .next = users->all,
    };
    users->all = user;
}

/* Reads up to the first of `stops` that no backslash protects. Any other backslash stays. */
static struct bytes read_until(const char **at, const char *stops, struct arena *arena)
{
    char *text = arena_alloc(arena, strlen(*at) + 1);
    size_t size = 0;
    for (; strchr(stops, **at) == NULL; (*at)++) {
        char next = (*at)[1];
        if (**at == '\\' && next != '\0' &&
            (next == '\\' || next == ' ' || strchr(stops, next) != NULL))
            (*at)++;
        text[size++] = **at;
    }
    return (struct bytes){text, size};
}

static bool add_listed(struct users *users, const char *at, struct problem *problem)
{
    for (int position = 1; at += strspn(at, ", "), *at != '\0'; position++) {
        struct bytes password = read_until(&at, ",", &users->arena);
        struct bytes name = bytes_take_until(&password, ':');
        if (name.size == 0 || password.size == 0)
            return problem_set(problem,
                               "user number %d lacks a name or a password: write NAME:PASSWORD",
                               position);
        add_user(users, name, password, false);
    }
    return true;
}

/* Bitnami's two lists, whose items have commas, semicolons or spaces between them. */
static bool add_paired(struct users *users, const char *names, const char *passwords,
                       struct problem *problem)
{
    for (;;) {
        struct bytes name = {names += strspn(names, ",; "), 0};
        struct bytes password = {passwords += strspn(passwords, ",; "), 0};
        names += name.size = strcspn(names, ",; ");
        passwords += password.size = strcspn(passwords, ",; ");
        if (name.size == 0 || password.size == 0)
            return name.size == password.size ||
                   problem_set(problem, "client.users and client.passwords differ in length");
        add_user(users, name, password, false);
    }
}

/* NAME=VALUE, where the value may be in either kind of quotes. */
static bool read_jaas_option(const char **at, struct bytes *name, struct bytes *value,
                             struct arena *arena)
{
    *name = read_until(at, "=; \t\r\n", arena);
    *at += strspn(*at, blanks);
    if (**at != '=')
        return false;
    *at += 1 + strspn(*at + 1, blanks);
    if (**at != '"' && **at != '\'') {
        *value = read_until(at, "; \t\r\n", arena);
        return true;
    }
    const char quote[] = {*(*at)++, '\0'};
    *value = read_until(at, quote, arena);
    return *(*at)++ == quote[0];
}

static bool add_from_jaas(struct users *users, const char *at, struct problem *problem)
{
    const struct bytes prefix = BYTES("user_");
    struct bytes module = read_until(&at, blanks, &users->arena);
    if (module.size == 0 ||
        bytes_equal(module, BYTES("org.apache.kafka.common.security.scram.ScramLoginModule")))
        return true;
    if (!bytes_equal(module, BYTES("org.apache.kafka.common.security.plain.PlainLoginModule")))
        return problem_set(problem,
                           "sasl.jaas.config names a login module that muster lacks: use "
                           "org.apache.kafka.common.security.plain.PlainLoginModule, or --user");
    at += strspn(at, blanks);
    at += strcspn(at, "; \t\r\n"); /* "required" */
    while (at += strspn(at, blanks), *at != ';') {
        struct bytes name;
        struct bytes value;
        if (!read_jaas_option(&at, &name, &value, &users->arena))
            return problem_set(
                problem,
                "sasl.jaas.config is malformed: each option is NAME=\"VALUE\", and a ; ends them");
        if (bytes_starts_with(name, prefix))
            add_user(users, (struct bytes){name.data + prefix.size, name.size - prefix.size}, value,
                     true);
    }
    return true;
}

static bool read_mechanisms(struct users *users, const char *list, struct problem *problem)
{
    struct bytes rest = bytes_of(list);
    struct bytes name;
    while (list_next_item(&rest, &name)) {
        if (list_index_of(bytes_of(mechanism_names), name) < 0)
            return problem_set(problem,
                               "muster lacks the SASL mechanism %.*s: keep sasl.enabled.mechanisms "
                               "within %s",
                               BYTES_ARGS(name), mechanism_names);
        bytes_array_add(&users->arena, &users->mechanisms, name);
    }
    return users->mechanisms.count > 0 ||
           problem_set(problem, "sasl.enabled.mechanisms is empty: list some of %s",
                       mechanism_names);
}

bool users_load(struct users *users, const struct settings *settings, const char *listener,
                struct problem *problem)
{
    *users = (struct users){0};
    crypto_start();
    const char *jaas =
        settings_scoped_text(settings, arena_printf(&users->arena, "%s.plain", listener).data,
                             SETTING_ID_sasl_jaas_config);
    if (jaas == NULL)
        jaas = settings_listener_text(settings, listener, SETTING_ID_sasl_jaas_config);
    if (!read_mechanisms(
            users, settings_listener_text(settings, listener, SETTING_ID_sasl_enabled_mechanisms),
            problem) ||
        !add_from_jaas(users, jaas, problem) ||
        !add_paired(users, settings->client_users, settings->client_passwords, problem) ||
        !add_listed(users, settings_listener_text(settings, listener, SETTING_ID_sasl_users),
                    problem))
        return false;
    return users->all != NULL ||
           problem_set(problem, "nobody could log in: add --user NAME:PASSWORD, or set sasl.users");
}

void users_free(struct users *users)
{
    arena_free(&users->arena);
}

struct user *users_find(const struct users *users, enum mechanism mechanism, struct bytes name)
{
    for (struct user *user = users->all; user != NULL; user = user->next)
        if (mechanism == MECHANISM_PLAIN
                ? bytes_equal(user->name, name)
                : !user->is_plain_only && bytes_equal(user->scram_name, name))
            return user;
    return NULL;
}

const struct scram_keys *users_keys(struct user *user, enum mechanism mechanism)
{
    if (user->keys[MECHANISM_SCRAM_SHA_256].size == 0 &&
        user->keys[MECHANISM_SCRAM_SHA_512].size == 0)
        crypto_random(user->salt, sizeof user->salt);
    if (user->keys[mechanism].size == 0)
        user->keys[mechanism] =
            scram_derive_keys(mechanism, user->password,
                              (struct bytes){user->salt, sizeof user->salt}, SCRAM_ITERATIONS);
    return &user->keys[mechanism];
}
