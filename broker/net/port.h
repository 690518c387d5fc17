/* A TCP port that muster listens on, at one address or at both loopbacks. */
#pragma once

#include <netinet/in.h>
#include <uv.h>

#include "protocol/support/problem.h"

constexpr int MOST_PORT_SOCKETS = 2;

/* A numeric address. An IPv4 one reads the same through a socket of either family. */
struct address_text {
    char host[INET6_ADDRSTRLEN];
    int port;
};

/* Set `on_ready` and `owner`, and zero the rest. */
struct port {
    /* A connection waits to be accepted from `socket`. */
    void (*on_ready)(struct port *port, int socket);
    void *owner;
    int number;
    int socket_count;
    int sockets[MOST_PORT_SOCKETS];
    struct sockaddr_storage addresses[MOST_PORT_SOCKETS];
    uv_poll_t *polls[MOST_PORT_SOCKETS];
};

/* An empty host, or localhost, is both loopbacks. Number 0 picks a free port. `option` is what the
 * user should change if the port is taken. */
[[nodiscard]] bool port_open(struct port *port, const char *host, int number, const char *option,
                             struct problem *problem);
void port_watch(struct port *port, uv_loop_t *loop);
void port_unwatch(struct port *port);
/* Refuses connections, or takes them again under the same number. Unwatches the port. */
[[nodiscard]] bool port_set_listening(struct port *port, bool listening, struct problem *problem);
/* Accepts a port that never opened. */
void port_close(struct port *port);

/* No connection keeps a descriptor from this one up: they are for files. The system hands out the
 * lowest free one, so all below a new socket's are taken. */
int64_t port_descriptor_limit(void);

bool port_is_loopback_only(const struct port *port);
/* Where a client on this machine should dial, as HOST:PORT, for free(). */
char *port_dial_address(const struct port *port);

struct address_text socket_local_address(int socket);
struct address_text socket_remote_address(int socket);
