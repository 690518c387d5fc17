#include "broker/net/port.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "broker/net/system.h"

constexpr int BACKLOG = 65535;
constexpr int FREE_PORT_TRIES = 20;

static struct address_text describe(const struct sockaddr_storage *address)
{
    const struct sockaddr_in *four = (const struct sockaddr_in *)address;
    const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)address;
    struct address_text text = {.port = ntohs(four->sin_port)};

    if (address->ss_family != AF_INET6)
        uv_inet_ntop(AF_INET, &four->sin_addr, text.host, sizeof text.host);
    else if (IN6_IS_ADDR_V4MAPPED(&six->sin6_addr))
        uv_inet_ntop(AF_INET, &six->sin6_addr.s6_addr[12], text.host, sizeof text.host);
    else
        uv_inet_ntop(AF_INET6, &six->sin6_addr, text.host, sizeof text.host);
    return text;
}

struct address_text socket_local_address(int socket)
{
    struct sockaddr_storage address = {0};

    getsockname(socket, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return describe(&address);
}

struct address_text socket_remote_address(int socket)
{
    struct sockaddr_storage address = {0};

    getpeername(socket, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return describe(&address);
}

static bool add_numeric_address(struct port *port, const char *host)
{
    struct sockaddr_storage *address = &port->addresses[port->socket_count];
    bool is_numeric = uv_ip4_addr(host, 0, (struct sockaddr_in *)address) == 0 ||
                      uv_ip6_addr(host, 0, (struct sockaddr_in6 *)address) == 0;

    if (is_numeric)
        port->sockets[port->socket_count++] = -1;
    return is_numeric;
}

static bool resolve(struct port *port, const char *host, struct problem *problem)
{
    if (*host == '\0' || strcmp(host, "localhost") == 0)
        return add_numeric_address(port, "127.0.0.1") && add_numeric_address(port, "::1");
    if (add_numeric_address(port, host))
        return true;

    struct addrinfo *found;
    int error = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error != 0)
        return problem_set(problem,
                           "cannot listen on \"%s\": %s; give --host an address of this machine",
                           host, gai_strerror(error));
    memcpy(port->addresses, found->ai_addr, found->ai_addrlen);
    port->sockets[port->socket_count++] = -1;
    freeaddrinfo(found);
    return true;
}

static void close_sockets(struct port *port)
{
    for (int i = 0; i < port->socket_count; i++) {
        if (port->sockets[i] >= 0)
            close(port->sockets[i]);
        port->sockets[i] = -1;
    }
}

/* Returns 0 or errno. Accepted sockets inherit TCP_NODELAY. */
static int bind_socket(struct port *port, int index, bool listening)
{
    struct sockaddr_storage *address = &port->addresses[index];
    socklen_t size =
        address->ss_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    int socket = port->sockets[index] = system_tcp_socket(address->ss_family);
    const int on = 1;

    ((struct sockaddr_in *)address)->sin_port = htons((uint16_t)port->number);
    if (socket < 0 || setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        bind(socket, (struct sockaddr *)address, size) != 0 ||
        (listening && listen(socket, BACKLOG) != 0))
        return errno;
    if (port->number == 0)
        port->number = socket_local_address(socket).port;
    return 0;
}

static int bind_sockets(struct port *port, bool listening)
{
    int error = bind_socket(port, 0, listening);

    if (error == 0 && port->socket_count == 2) {
        error = bind_socket(port, 1, listening);
        /* Many containers have no IPv6 loopback. */
        if (error == EAFNOSUPPORT || error == EADDRNOTAVAIL) {
            close(port->sockets[--port->socket_count]);
            error = 0;
        }
    }
    if (error != 0)
        close_sockets(port);
    return error;
}

bool port_open(struct port *port, const char *host, int number, const char *option,
               struct problem *problem)
{
    int error;

    if (number > UINT16_MAX)
        return problem_set(problem, "there is no port %d; choose a lower one with %s", number,
                           option);
    if (!resolve(port, host, problem))
        return false;
    /* A port that is free on one loopback can be taken on the other. */
    for (int tries = number == 0 ? FREE_PORT_TRIES : 1; tries > 0; tries--) {
        port->number = number;
        error = bind_sockets(port, true);
        if (error != EADDRINUSE)
            break;
    }
    if (error == EADDRINUSE)
        return problem_set(problem,
                           "port %d is in use; stop what holds it, or choose another with %s "
                           "(0 picks a free one)",
                           number, option);
    if (error != 0)
        return problem_set(problem, "cannot listen on %s port %d: %s; check --host and %s",
                           describe(port->addresses).host, number, strerror(error), option);
    return true;
}

bool port_set_listening(struct port *port, bool listening, struct problem *problem)
{
    port_unwatch(port);
    close_sockets(port);
    int error = listening || SYSTEM_IDLE_SOCKET_REFUSES ? bind_sockets(port, listening) : 0;
    return error == 0 ||
           problem_set(problem, "cannot take port %d again: %s", port->number, strerror(error));
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    struct port *port = poll->data;

    port->on_ready(port, port->sockets[poll == port->polls[0] ? 0 : 1]);
}

void port_watch(struct port *port, uv_loop_t *loop)
{
    for (int i = 0; i < port->socket_count; i++) {
        if (port->polls[i] != NULL || port->sockets[i] < 0)
            continue;
        port->polls[i] = xmalloc(sizeof *port->polls[i]);
        uv_poll_init_socket(loop, port->polls[i], port->sockets[i]);
        port->polls[i]->data = port;
        uv_poll_start(port->polls[i], UV_READABLE, on_poll);
    }
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

void port_unwatch(struct port *port)
{
    for (int i = 0; i < port->socket_count; i++) {
        if (port->polls[i] != NULL)
            uv_close((uv_handle_t *)port->polls[i], free_handle);
        port->polls[i] = NULL;
    }
}

void port_close(struct port *port)
{
    port_unwatch(port);
    close_sockets(port);
}

int64_t port_descriptor_limit(void)
{
    int64_t all = sysconf(_SC_OPEN_MAX);

    return all < 0 ? INT32_MAX : all - MAX(all / 32, 32);
}

bool port_is_loopback_only(const struct port *port)
{
    struct address_text address = describe(port->addresses);
    return strncmp(address.host, "127.", 4) == 0 || strcmp(address.host, "::1") == 0;
}

char *port_dial_address(const struct port *port)
{
    struct address_text address = describe(port->addresses);
    bool is_everywhere = strcmp(address.host, "0.0.0.0") == 0 || strcmp(address.host, "::") == 0;
    const char *host = is_everywhere ? "127.0.0.1" : address.host;

    return xasprintf(strchr(host, ':') != NULL ? "[%s]:%d" : "%s:%d", host, port->number);
}
