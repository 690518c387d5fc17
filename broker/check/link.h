/* A blocking connection to one broker, which carries whole frames. */
#pragma once

#include <openssl/types.h>
#include <uv.h>

#include "protocol/support/buffer.h"
#include "protocol/support/problem.h"

struct address {
    char host[256];
    int port;
};

enum arrival {
    ARRIVAL_DONE,
    ARRIVAL_NOT_YET,
    ARRIVAL_CLOSED,
    ARRIVAL_GARBLED,
};

struct link;

/* Takes HOST:PORT or [HOST]:PORT, or the first of several with commas between them. */
[[nodiscard]] bool link_parse_address(const char *text, struct address *address,
                                      struct problem *problem);

/* Returns NULL on failure. The timeout bounds connecting, and each send. `tls` may be NULL. */
[[nodiscard]] struct link *link_open(const struct address *address, SSL_CTX *tls, int timeout_ms,
                                     struct problem *problem);
/* A failure shows at the next link_receive(). */
void link_send(struct link *link, struct bytes bytes);
/* Lends the next frame, without its size prefix, until the next call. */
[[nodiscard]] enum arrival link_receive(struct link *link, int timeout_ms, struct bytes *frame);
/* Accepts NULL. */
void link_close(struct link *link);

/* The clock that these timeouts go by. */
int64_t link_now_ms(void);
