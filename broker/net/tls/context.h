/* The keys, trust and rules that TLS connections share. */
#pragma once

#include <openssl/types.h>

#include "broker/base/settings.h"

/* PEM text, given outright or in a file. Both are "" if there is none. */
struct pem {
    const char *text;
    const char *path;
};

enum client_certificates {
    CLIENT_CERTIFICATES_NONE,
    CLIENT_CERTIFICATES_REQUESTED,
    CLIENT_CERTIFICATES_REQUIRED,
};

struct tls_setup {
    struct pem key;
    struct pem chain;
    const char *key_password;
    struct pem trusted; /* A client with none trusts what the system does. */
    /* For a server. */
    enum client_certificates client_certificates;
    const char *protocols;
    const char *cipher_suites;
};

static inline bool pem_is_given(struct pem pem)
{
    return pem.text[0] != '\0' || pem.path[0] != '\0';
}

/* Both give NULL on failure. A server whose setup has no key gets none. */
[[nodiscard]] SSL_CTX *tls_server_context(const struct tls_setup *setup, struct problem *problem);
[[nodiscard]] SSL_CTX *tls_client_context(const struct tls_setup *setup, struct problem *problem);
/* Accepts NULL. */
void tls_context_free(SSL_CTX *context);
