/* What protects each listener: its TLS context and its users. */
#pragma once

#include <openssl/types.h>

#include "broker/api/connection/sasl/users.h"
#include "broker/base/listeners.h"
#include "broker/base/logger.h"

struct guard {
    SSL_CTX *tls;        /* NULL without TLS. */
    struct users *users; /* NULL without SASL. */
    bool lacks_certificate;
    bool authenticates; /* By SASL or by client certificates. */
};

/* Zeroed until opened. End with guards_close(), after a failure too. */
struct guards {
    struct listener_specs listeners;
    struct guard *items;    /* One for each listener. */
    char *certificate_path; /* What clients must trust, if muster made its own certificate. */
    int shared_file;        /* Holds that under --memory; otherwise 0. */
};

/* Reads keys and users, and writes nothing. */
[[nodiscard]] bool guards_open(struct guards *guards, const struct settings *settings,
                               struct listener_specs listeners, struct logger *logger,
                               struct problem *problem);
/* Makes the certificates that were not given. The data directory must be open. */
[[nodiscard]] bool guards_certify(struct guards *guards, const struct settings *settings,
                                  struct logger *logger, struct problem *problem);
void guards_close(struct guards *guards);
