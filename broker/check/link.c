#include "broker/check/link.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "broker/net/tls/stream.h"
#include "protocol/codec/frame.h"
#include "protocol/support/byte_order.h"

constexpr int READ_SIZE = TLS_RECORD_SIZE; /* Any less would leave input that poll() cannot see. */
constexpr int LARGEST_FRAME = 256 << 20;

struct link {
    int socket;
    SSL *tls; /* NULL for plain text. */
    struct buffer input;
    size_t lent; /* How much of the input the last frame took up. */
};

int64_t link_now_ms(void)
{
    return (int64_t)(uv_hrtime() / 1000000);
}

bool link_parse_address(const char *text, struct address *address, struct problem *problem)
{
    const char *last = text + strcspn(text, ",");
    const char *colon = memrchr(text, ':', (size_t)(last - text));
    char *end = NULL;
    long port = colon != NULL ? strtol(colon + 1, &end, 10) : 0;

    if (end != last || colon == text || port < 1 || port > UINT16_MAX)
        return problem_set(problem, "%s is not an address; write HOST:PORT, such as localhost:9092",
                           text);
    bool bracketed = text[0] == '[' && colon[-1] == ']';
    snprintf(address->host, sizeof address->host, "%.*s", (int)(colon - text) - 2 * bracketed,
             text + bracketed);
    address->port = (int)port;
    return true;
}

/* Returns the socket, or -errno. */
static int connect_to(const struct addrinfo *candidate, int timeout_ms)
{
    struct timeval limit = {.tv_sec = timeout_ms / 1000, .tv_usec = timeout_ms % 1000 * 1000};
    int fd = socket(candidate->ai_family, SOCK_STREAM, 0);

    if (fd < 0)
        return -errno;
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(fd, candidate->ai_addr, candidate->ai_addrlen) == 0)
        return fd;
    int error = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(fd);
    return -error;
}

struct link *link_open(const struct address *address, SSL_CTX *tls, int timeout_ms,
                       struct problem *problem)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *candidates;
    char port[16];
    int fd = -EHOSTUNREACH;

    snprintf(port, sizeof port, "%d", address->port);
    int error = getaddrinfo(address->host, port, &hints, &candidates);
    if (error != 0) {
        problem_set(problem, "cannot find host %s: %s", address->host, gai_strerror(error));
        return NULL;
    }
    for (const struct addrinfo *each = candidates; each != NULL && fd < 0; each = each->ai_next)
        fd = connect_to(each, timeout_ms);
    freeaddrinfo(candidates);
    if (fd < 0) {
        problem_set(problem, "cannot connect to %s:%s: %s", address->host, port, strerror(-fd));
        return NULL;
    }
    struct link *link = xcalloc(1, sizeof *link);
    link->socket = fd;
    if (tls != NULL && (link->tls = tls_connect(tls, fd, address->host, problem)) == NULL) {
        link_close(link);
        return NULL;
    }
    return link;
}

void link_send(struct link *link, struct bytes bytes)
{
    for (size_t sent = 0; sent < bytes.size;) {
        ssize_t count =
            link->tls != NULL
                ? tls_send(link->tls, bytes.data + sent, bytes.size - sent)
                : send(link->socket, bytes.data + sent, bytes.size - sent, MSG_NOSIGNAL);
        if (count == 0 || (count < 0 && errno != EINTR))
            return;
        sent += (size_t)MAX(count, 0);
    }
}

static enum arrival read_more(struct link *link, int64_t deadline_ms)
{
    struct pollfd watch = {.fd = link->socket, .events = POLLIN};
    int64_t left_ms = deadline_ms - link_now_ms();

    if (poll(&watch, 1, (int)MAX(left_ms, 0)) == 0)
        return ARRIVAL_NOT_YET;
    char *space = buffer_reserve(&link->input, READ_SIZE);
    ssize_t count = link->tls != NULL ? tls_receive(link->tls, space, READ_SIZE)
                                      : recv(link->socket, space, READ_SIZE, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN))
        return ARRIVAL_CLOSED;
    link->input.size += (size_t)MAX(count, 0);
    return ARRIVAL_DONE;
}

enum arrival link_receive(struct link *link, int timeout_ms, struct bytes *frame)
{
    int64_t deadline_ms = link_now_ms() + timeout_ms;
    struct buffer *input = &link->input;

    if (link->lent > 0)
        buffer_drop_front(input, link->lent);
    link->lent = 0;
    for (;;) {
        size_t size = input->size >= FRAME_PREFIX_SIZE ? (uint32_t)load_be32(input->data) : 0;
        if (size > LARGEST_FRAME)
            return ARRIVAL_GARBLED;
        if (input->size >= FRAME_PREFIX_SIZE + size) {
            *frame = (struct bytes){input->data + FRAME_PREFIX_SIZE, size};
            link->lent = FRAME_PREFIX_SIZE + size;
            return ARRIVAL_DONE;
        }
        enum arrival arrival = read_more(link, deadline_ms);
        if (arrival != ARRIVAL_DONE)
            return arrival;
    }
}

void link_close(struct link *link)
{
    if (link == NULL)
        return;
    tls_close(link->tls);
    close(link->socket);
    buffer_free(&link->input);
    free(link);
}
