/* TLS over a socket, with calls that behave as recv() and send() do. SIGPIPE must be ignored. */
#pragma once

#include <openssl/types.h>
#include <sys/types.h>

#include "protocol/support/problem.h"

constexpr int TLS_RECORD_SIZE = 16 * 1024;

/* The handshake happens within the first reads. NULL for want of memory. */
[[nodiscard]] SSL *tls_accept(SSL_CTX *context, int socket);
/* Shakes hands on a blocking socket, and checks that the certificate is for `host`. */
[[nodiscard]] SSL *tls_connect(SSL_CTX *context, int socket, const char *host,
                               struct problem *problem);
/* Leaves the socket open. Accepts NULL. */
void tls_close(SSL *tls);

/* Each moves one record at most. A breach of TLS sets errno to EPROTO; see crypto_failure(). */
ssize_t tls_receive(SSL *tls, void *into, size_t size);
/* After EAGAIN, the next call must start with the same bytes. */
ssize_t tls_send(SSL *tls, const void *from, size_t size);

bool tls_is_established(const SSL *tls);
/* Of the other side's certificate, as in "CN=app,O=acme", for free(). NULL if it showed none. */
char *tls_peer_subject(const SSL *tls);
/* Whether there is more to receive that the socket will not announce. */
bool tls_holds_input(const SSL *tls);
/* Whether the latest call must be repeated once the socket has room, even if it was a read. */
bool tls_awaits_room(const SSL *tls);
