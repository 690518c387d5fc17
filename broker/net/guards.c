#include "broker/net/guards.h"

#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#include "broker/net/tls/context.h"
#include "broker/net/tls/local_authority.h"

/* A key store holds both key and chain. What is set for the listener outranks what is set for all.
 */
static struct pem pem_of(const struct settings *settings, const char *listener,
                         enum setting_id text, enum setting_id path)
{
    bool has_own_path = settings_scoped_text(settings, listener, path) != NULL &&
                        settings_scoped_text(settings, listener, text) == NULL;
    return (struct pem){has_own_path ? "" : settings_listener_text(settings, listener, text),
                        settings_listener_text(settings, listener, path)};
}

static enum client_certificates client_certificates_of(const struct settings *settings,
                                                       const struct listener_spec *listener,
                                                       struct logger *logger)
{
    const char *own = settings_scoped_text(settings, listener->name, SETTING_ID_ssl_client_auth);
    if (own != NULL) {
        struct settings parsed;
        struct problem unused;
        (void)setting_parse(&broker_settings.rows[SETTING_ID_ssl_client_auth], bytes_of(own),
                            &parsed, NULL, &unused);
        return (enum client_certificates)parsed.ssl_client_auth;
    }
    if (settings->ssl_client_auth == CLIENT_CERTIFICATES_NONE ||
        (listener->security & SECURITY_SASL) == 0 || settings->listeners[0] == '\0')
        return (enum client_certificates)settings->ssl_client_auth;
    if (settings->given[SETTING_ID_ssl_client_auth] != NULL)
        log_warning(logger,
                    "as in Kafka, ssl.client.auth leaves the SASL listener %s alone: set "
                    "listener.name.%s.ssl.client.auth",
                    listener->name, listener->name);
    return CLIENT_CERTIFICATES_NONE;
}

static bool open_guard(struct guard *guard, const struct settings *settings,
                       const struct listener_spec *listener, struct logger *logger,
                       struct problem *problem)
{
    const char *name = listener->name;
    if ((listener->security & SECURITY_SASL) != 0) {
        guard->authenticates = true;
        guard->users = xmalloc(sizeof *guard->users);
        if (!users_load(guard->users, settings, name, problem))
            return false;
    }
    if ((listener->security & SECURITY_TLS) == 0)
        return true;

    const struct tls_setup setup = {
        .key =
            pem_of(settings, name, SETTING_ID_ssl_keystore_key, SETTING_ID_ssl_keystore_location),
        .chain = pem_of(settings, name, SETTING_ID_ssl_keystore_certificate_chain,
                        SETTING_ID_ssl_keystore_location),
        .key_password = settings_listener_text(settings, name, SETTING_ID_ssl_key_password),
        .trusted = pem_of(settings, name, SETTING_ID_ssl_truststore_certificates,
                          SETTING_ID_ssl_truststore_location),
        .client_certificates = client_certificates_of(settings, listener, logger),
        .protocols = settings_listener_text(settings, name, SETTING_ID_ssl_enabled_protocols),
        .cipher_suites = settings_listener_text(settings, name, SETTING_ID_ssl_cipher_suites),
    };
    guard->lacks_certificate = !pem_is_given(setup.key);
    guard->authenticates |= setup.client_certificates == CLIENT_CERTIFICATES_REQUIRED;
    guard->tls = tls_server_context(&setup, problem);
    return guard->tls != NULL;
}

bool guards_open(struct guards *guards, const struct settings *settings,
                 struct listener_specs listeners, struct logger *logger, struct problem *problem)
{
    struct problem cause;
    guards->listeners = listeners;
    guards->items = xcalloc((size_t)listeners.count, sizeof *guards->items);
    for (int32_t i = 0; i < listeners.count; i++)
        if (!open_guard(&guards->items[i], settings, &listeners.items[i], logger, &cause))
            return problem_set(problem, "listener %s: %s", listeners.items[i].name, cause.text);
    return true;
}

static void add_host(struct bytes_array *hosts, const char *host, struct arena *arena)
{
    if (host[0] != '\0')
        bytes_array_add(arena, hosts, arena_copy(arena, bytes_of(host)));
}

/* Every name and address by which a client may reach the listener. */
static struct bytes_array hosts_of(const struct listener_spec *listener, struct arena *arena)
{
    struct bytes_array hosts = {0};
    char text[UV_MAXHOSTNAMESIZE];
    size_t size = sizeof text;
    uv_interface_address_t *interfaces;
    int count;
    add_host(&hosts, "localhost", arena);
    add_host(&hosts, "127.0.0.1", arena);
    add_host(&hosts, "::1", arena);
    add_host(&hosts, listener->advertised_host, arena);
    add_host(&hosts, listener->host, arena);
    if (listener->host[0] == '\0')
        return hosts;

    if (uv_os_gethostname(text, &size) == 0)
        add_host(&hosts, text, arena);
    if (uv_interface_addresses(&interfaces, &count) == 0) {
        for (int i = 0; i < count; i++)
            if (uv_ip_name((const struct sockaddr *)&interfaces[i].address, text, sizeof text) == 0)
                add_host(&hosts, text, arena);
        uv_free_interface_addresses(interfaces, count);
    }
    return hosts;
}

bool guards_certify(struct guards *guards, const struct settings *settings, struct logger *logger,
                    struct problem *problem)
{
    bool is_needed = false;
    for (int32_t i = 0; i < guards->listeners.count; i++)
        is_needed |= guards->items[i].lacks_certificate;
    if (!is_needed)
        return true;

    struct authority authority = {0};
    struct arena arena = {0};
    guards->certificate_path =
        settings->memory ? local_authority_in_memory(&authority, &guards->shared_file, problem)
                         : local_authority_in_directory(&authority, settings->data_dir, problem);
    bool succeeded = guards->certificate_path != NULL;
    for (int32_t i = 0; succeeded && i < guards->listeners.count; i++)
        if (guards->items[i].lacks_certificate)
            succeeded = authority_certify(&authority, hosts_of(&guards->listeners.items[i], &arena),
                                          guards->items[i].tls, problem);
    if (succeeded)
        log_info(logger, "TLS clients must trust the certificate in %s", guards->certificate_path);
    arena_free(&arena);
    authority_free(&authority);
    return succeeded;
}

void guards_close(struct guards *guards)
{
    for (int32_t i = 0; i < guards->listeners.count; i++) {
        tls_context_free(guards->items[i].tls);
        if (guards->items[i].users != NULL)
            users_free(guards->items[i].users);
        free(guards->items[i].users);
    }
    if (guards->shared_file > 0)
        close(guards->shared_file);
    free(guards->items);
    free(guards->certificate_path);
}
