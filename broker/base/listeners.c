#include "broker/base/listeners.h"

constexpr int LAST_PORT = 65535;

static const char *const protocol_names[] = {
    [0] = "PLAINTEXT",
    [SECURITY_TLS] = "SSL",
    [SECURITY_SASL] = "SASL_PLAINTEXT",
    [SECURITY_SASL | SECURITY_TLS] = "SASL_SSL",
};

const char *security_protocol_name(unsigned security)
{
    return protocol_names[security];
}

int security_protocol_parse(struct bytes name)
{
    for (size_t security = 0; security < COUNT_OF(protocol_names); security++)
        if (bytes_equal_ignoring_case(name, bytes_of(protocol_names[security])))
            return (int)security;
    return -1;
}

/* NAME://HOST:PORT */
struct address {
    const char *name;
    const char *host;
    int32_t port;
};

static bool parse_address(const char *setting, struct bytes text, struct arena *arena,
                          struct address *address, struct problem *problem)
{
    char *name = (char *)arena_copy(arena, text).data;
    char *host = strstr(name, "://");
    char *port = strrchr(name, ':');
    int64_t number;
    if (host == NULL || host == name || port == host || strpbrk(name, " \t\"'") != NULL ||
        !bytes_to_integer(bytes_of(port + 1), &number) || number < 0 || number > LAST_PORT)
        return problem_set(problem,
                           "%s has \"%.*s\": write NAME://HOST:PORT, as in PLAINTEXT://:9092, with "
                           "commas between listeners",
                           setting, BYTES_ARGS(text));
    *host = *port = '\0';
    host += strlen("://");
    if (host[0] == '[' && port[-1] == ']') {
        host++;
        port[-1] = '\0';
    }
    *address = (struct address){name, host, (int32_t)number};
    return true;
}

static bool is_controller(const struct settings *settings, struct bytes name)
{
    struct bytes names = bytes_of(settings->controller_listener_names);
    struct bytes each;
    while (list_next_item(&names, &each))
        if (bytes_equal_ignoring_case(each, name))
            return true;
    return false;
}

static struct listener_spec *find(const struct listener_specs *listeners, struct bytes name)
{
    for (int32_t i = 0; i < listeners->count; i++)
        if (bytes_equal_ignoring_case(bytes_of(listeners->items[i].name), name))
            return &listeners->items[i];
    return NULL;
}

static int security_of(const struct settings *settings, const char *name)
{
    struct bytes map = bytes_of(settings->listener_security_protocol_map);
    struct bytes pair;
    while (list_next_item(&map, &pair))
        if (bytes_equal_ignoring_case(bytes_trim(bytes_take_until(&pair, ':')), bytes_of(name)))
            return security_protocol_parse(bytes_trim(pair));
    return security_protocol_parse(bytes_of(name));
}

static bool is_everywhere(const char *host)
{
    return strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0;
}

static void add(struct listener_specs *listeners, const struct settings *settings,
                struct address address, unsigned security)
{
    const char *host = address.host[0] != '\0' ? address.host : settings->host;
    const char *host_name = is_everywhere(host) || strchr(host, ':') != NULL ? "" : host;
    listeners->items[listeners->count++] = (struct listener_spec){
        .name = address.name,
        .security = security,
        .host = strcmp(host, "localhost") == 0 ? "" : host,
        .host_name = host_name,
        .port = address.port,
        .advertised_host = host_name,
    };
}

static bool add_listed(struct listener_specs *listeners, const struct settings *settings,
                       const char *listed, struct arena *arena, struct problem *problem)
{
    struct bytes list = bytes_of(listed);
    struct bytes item;
    while (list_next_item(&list, &item)) {
        struct address address;
        if (!parse_address("listeners", item, arena, &address, problem))
            return false;
        if (is_controller(settings, bytes_of(address.name)))
            continue;
        if (find(listeners, bytes_of(address.name)) != NULL)
            return problem_set(problem, "listeners has %s twice: give each listener its own name",
                               address.name);
        int security = security_of(settings, address.name);
        if (security < 0)
            return problem_set(problem,
                               "the listener %s has no security protocol: add %s:PLAINTEXT (or "
                               "SSL, SASL_PLAINTEXT, SASL_SSL) to listener.security.protocol.map",
                               address.name, address.name);
        if (listed != settings->listeners)
            address.host = "";
        add(listeners, settings, address, (unsigned)security);
    }
    return listeners->count > 0 ||
           problem_set(problem, "listeners has only the controller's: add one for clients, such as "
                                "PLAINTEXT://:9092");
}

static bool advertise(struct listener_specs *listeners, const struct settings *settings,
                      struct arena *arena, struct problem *problem)
{
    struct bytes list = bytes_of(settings->advertised_listeners);
    struct bytes item;
    while (list_next_item(&list, &item)) {
        struct address address;
        if (!parse_address("advertised.listeners", item, arena, &address, problem))
            return false;
        if (is_controller(settings, bytes_of(address.name)))
            continue;
        struct listener_spec *listener = find(listeners, bytes_of(address.name));
        if (listener == NULL)
            return problem_set(problem,
                               "advertised.listeners has %s, but listeners does not: add it there",
                               address.name);
        if (is_everywhere(address.host))
            return problem_set(problem,
                               "advertised.listeners has %s, which no client can dial: give a real "
                               "address, or leave the setting out",
                               address.host);
        listener->advertised_host = address.host;
        listener->advertised_port = address.port == listener->port ? 0 : address.port;
    }
    return true;
}

/* The port setting moves the first listener, and 0 moves them all. */
static void apply_port(struct listener_specs *listeners, const struct settings *settings)
{
    if (settings->given[SETTING_ID_port] == NULL)
        return;
    listeners->items[0].port = settings->port;
    if (settings->port == 0)
        for (int32_t i = 0; i < listeners->count; i++)
            listeners->items[i].port = listeners->items[i].advertised_port = 0;
}

static bool check_ports(const struct listener_specs *listeners, int32_t nodes,
                        struct problem *problem)
{
    const struct listener_spec *end = listeners->items + listeners->count;
    for (const struct listener_spec *one = listeners->items; one < end; one++) {
        int32_t highest = MAX(one->port, one->advertised_port);
        if (highest + nodes - 1 > LAST_PORT)
            return problem_set(problem,
                               "%d nodes do not fit from port %d upwards: choose a lower port",
                               nodes, highest);
        for (const struct listener_spec *other = listeners->items; other < end; other++)
            if (other != one && one->port != 0 && other->port >= one->port &&
                other->port < one->port + nodes && strcmp(one->host, other->host) == 0)
                return problem_set(problem,
                                   "the listeners %s and %s both need port %d: each takes one port "
                                   "per node, so move them apart",
                                   one->name, other->name, other->port);
    }
    return true;
}

/* Nobody should believe that a broker is protected by a setting that no listener uses. */
static bool check_security_is_used(const struct listener_specs *listeners,
                                   const struct settings *settings, unsigned wanted,
                                   struct problem *problem)
{
    for (int32_t i = 0; i < listeners->count; i++)
        wanted &= ~listeners->items[i].security;
    if (wanted != 0)
        return problem_set(problem,
                           "%s is given, but none of the listeners is %s or SASL_SSL: change "
                           "listeners, or leave that setting out",
                           wanted & SECURITY_TLS ? "--tls" : "a user",
                           wanted & SECURITY_TLS ? "SSL" : "SASL_PLAINTEXT");

    for (const struct scoped_setting *each = settings->scoped; each != NULL; each = each->next) {
        struct bytes mechanism = bytes_of(each->scope);
        struct bytes name = bytes_take_until(&mechanism, '.');
        bool fits = bytes_is_null(mechanism) || each->id == SETTING_ID_sasl_jaas_config;
        if (!is_controller(settings, name) && (!fits || find(listeners, name) == NULL))
            return problem_set(problem,
                               "listener.name.%s.%s names none of the listeners: correct it (in a "
                               "variable, the _ of a listener's name is written __)",
                               each->scope, broker_settings.rows[each->id].name);
    }
    return true;
}

static unsigned security_asked_for(const struct settings *settings, bool has_listeners)
{
    bool has_key =
        settings->ssl_keystore_location[0] != '\0' || settings->ssl_keystore_key[0] != '\0';
    bool wants_tls =
        settings->tls || (!has_listeners && (has_key || settings->ssl_client_auth != 0));
    bool wants_sasl = settings->sasl_users[0] != '\0' ||
                      (!has_listeners && strstr(settings->sasl_jaas_config, " user_") != NULL);
    return (wants_tls ? SECURITY_TLS : 0) | (wants_sasl ? SECURITY_SASL : 0);
}

bool listeners_parse(const struct settings *settings, struct arena *arena,
                     struct listener_specs *listeners, struct problem *problem)
{
    /* As in the images of Apache and Confluent, advertising several listeners makes them. */
    bool is_implied =
        settings->listeners[0] == '\0' && strchr(settings->advertised_listeners, ',') != NULL;
    const char *listed = is_implied ? settings->advertised_listeners : settings->listeners;
    size_t most = 1;
    for (const char *at = listed; *at != '\0'; at++)
        most += *at == ',';
    *listeners = (struct listener_specs){arena_calloc(arena, most, sizeof *listeners->items), 0};

    bool has_listeners = listed[0] != '\0';
    unsigned wanted = security_asked_for(settings, has_listeners);
    if (!has_listeners)
        add(listeners, settings, (struct address){protocol_names[wanted], "", settings->port},
            wanted);
    else if (!add_listed(listeners, settings, listed, arena, problem))
        return false;

    if (!advertise(listeners, settings, arena, problem))
        return false;
    apply_port(listeners, settings);
    return check_ports(listeners, settings->nodes, problem) &&
           check_security_is_used(listeners, settings, wanted, problem);
}
