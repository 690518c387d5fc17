/* How the runner gets into a broker that wants TLS or SASL. */
#pragma once

#include "broker/api/connection/sasl/client_login.h"
#include "broker/check/link.h"

/* Zeroed, it is plain text with no login. Set what the options say, then call access_prepare(). */
struct access {
    bool uses_tls;
    const char *authority_path;
    const char *key_store_path;
    const char *user; /* NAME:PASSWORD, or NAME with the password in MUSTER_PASSWORD. */
    const char *mechanism;

    SSL_CTX *tls;
    struct credentials credentials;
};

[[nodiscard]] bool access_prepare(struct access *access, struct problem *problem);
/* A link that is ready for any request, or NULL. */
[[nodiscard]] struct link *access_connect(const struct access *access,
                                          const struct address *address, int timeout_ms,
                                          struct problem *problem);
void access_free(struct access *access);
