#include "broker/net/connection.h"

#include <errno.h>
#include <unistd.h>

#include "broker/api/session.h"
#include "broker/base/crypto.h"
#include "broker/net/port.h"
#include "broker/net/system.h"
#include "broker/net/tls/stream.h"
#include "protocol/support/map.h"

enum {
    MOST_PIECES = 64
};

/* Polled, not a uv_tcp_t, because a stream cannot send from a file. */
struct connection {
    uv_poll_t poll;
    int socket;
    int events; /* What the poll is waiting for. */
    SSL *tls;   /* NULL for plain text. */
    struct session *session;
    struct connections *connections;
    struct connection *prev, *next;
};

static void on_closed(uv_handle_t *poll)
{
    free(CONTAINER_OF(poll, struct connection, poll));
}

static void close_connection(struct connection *connection)
{
    DL_DELETE(connection->connections->all, connection);
    session_close(connection->session);
    uv_close((uv_handle_t *)&connection->poll, on_closed);
    tls_close(connection->tls);
    close(connection->socket);
}

static bool would_block(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static ssize_t send_record(SSL *tls, const struct output *output, size_t *wanted)
{
    char record[TLS_RECORD_SIZE];
    ssize_t size = output_copy(output, record, sizeof record);

    *wanted = (size_t)MAX(size, 0);
    errno = EIO;
    return size > 0 ? tls_send(tls, record, *wanted) : -1;
}

/* Sends the next run of pieces in memory, or the next one in a file. *wanted is how much that is.
 */
static ssize_t send_some(struct connection *connection, const struct output *output, size_t *wanted)
{
    struct piece pieces[MOST_PIECES];
    struct iovec parts[MOST_PIECES];
    size_t count = output_peek(output, pieces, MOST_PIECES);
    int part_count = 0;

    if (pieces->data == NULL) {
        *wanted = pieces->size;
        return system_send_file(connection->socket, pieces->extent->fd,
                                pieces->extent->position + (int64_t)pieces->skip, pieces->size);
    }
    *wanted = 0;
    for (const struct piece *piece = pieces; piece < pieces + count && piece->data != NULL;
         piece++) {
        parts[part_count++] = (struct iovec){(char *)piece->data, piece->size};
        *wanted += piece->size;
    }
    return system_send(connection->socket, parts, part_count, *wanted < output_size(output));
}

/* Returns false if the connection is broken. */
static bool send_output(struct connection *connection)
{
    const struct output *output;

    while (output_size(output = session_output(connection->session)) > 0 &&
           !session_is_over(connection->session)) {
        size_t wanted;
        ssize_t sent = connection->tls != NULL ? send_record(connection->tls, output, &wanted)
                                               : send_some(connection, output, &wanted);
        if (sent <= 0)
            return sent < 0 && would_block();
        session_sent(connection->session, (size_t)sent);
        if ((size_t)sent < wanted)
            break;
    }
    return true;
}

/* As recv(). Whatever ended a run of records comes up again at the next call. */
static ssize_t receive_records(struct connection *connection, char *space, size_t room)
{
    bool was_established = tls_is_established(connection->tls);
    size_t total = 0;
    ssize_t received;

    do {
        received = tls_receive(connection->tls, space + total, room - total);
        total += (size_t)MAX(received, 0);
    } while (received == TLS_RECORD_SIZE && total < room);
    int error = errno;
    if (!was_established && tls_is_established(connection->tls)) {
        char *subject = tls_peer_subject(connection->tls);
        session_established(connection->session, subject);
        free(subject);
    }
    if (received < 0 && error == EPROTO)
        session_broke(connection->session, crypto_failure());
    errno = error;
    return total > 0 ? (ssize_t)total : received;
}

static bool receive_some(struct connection *connection)
{
    size_t room;
    char *space = session_input_space(connection->session, &room);
    ssize_t received = connection->tls != NULL ? receive_records(connection, space, room)
                                               : recv(connection->socket, space, room, 0);
    bool is_broken = received < 0 && !would_block();

    if (received == 0)
        session_input_ended(connection->session);
    session_received(connection->session, (size_t)MAX(received, 0));
    return !is_broken;
}

static bool receive_input(struct connection *connection)
{
    bool is_whole;

    do
        is_whole = receive_some(connection);
    while (is_whole && connection->tls != NULL && tls_holds_input(connection->tls));
    return is_whole;
}

/* TLS may have to write before it can read on. */
static bool read_awaits_room(const struct connection *connection)
{
    return connection->tls != NULL && tls_awaits_room(connection->tls) &&
           output_size(session_output(connection->session)) == 0;
}

static void on_poll(uv_poll_t *poll, int status, int events);

static void serve(void *owner)
{
    struct connection *connection = owner;

    if (!send_output(connection) || session_is_over(connection->session)) {
        close_connection(connection);
        return;
    }
    int events = (session_wants_input(connection->session) ? UV_READABLE : 0) |
                 (output_size(session_output(connection->session)) > 0 ? UV_WRITABLE : 0);
    if (read_awaits_room(connection))
        events = UV_WRITABLE;
    if (events != connection->events)
        uv_poll_start(&connection->poll, events, on_poll);
    connection->events = events;
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    struct connection *connection = CONTAINER_OF(poll, struct connection, poll);

    wall_clock_update(connection->connections->wall);
    /* After a reset, what arrived before it can still be read, and acks=0 records count on that. */
    if (status < 0) {
        connection->events = 0;
        events = session_wants_input(connection->session) ? UV_READABLE : 0;
    }
    if ((events & UV_READABLE) != 0 || read_awaits_room(connection) ? receive_input(connection)
                                                                    : status == 0)
        serve(connection);
    else
        close_connection(connection);
}

void connections_add(struct connections *connections, int socket, int32_t node_id, int32_t listener)
{
    struct connection *connection = xcalloc(1, sizeof *connection);
    struct address_text local = socket_local_address(socket);
    struct address_text remote = socket_remote_address(socket);
    const struct guard *guard = &connections->guards.items[listener];

    if ((guard->tls != NULL && (connection->tls = tls_accept(guard->tls, socket)) == NULL) ||
        uv_poll_init_socket(connections->wall->loop, &connection->poll, socket) != 0) {
        tls_close(connection->tls);
        close(socket);
        free(connection);
        return;
    }
    connection->socket = socket;
    connection->connections = connections;
    connection->session =
        session_open(connections->broker,
                     &(struct session_origin){
                         .node_id = node_id,
                         .listener = listener,
                         .listener_name = connections->guards.listeners.items[listener].name,
                         .local_address = local.host,
                         .remote_address = remote.host,
                         .remote_port = remote.port,
                         .users = guard->users,
                         .is_shaking_hands = guard->tls != NULL,
                         .notify = serve,
                         .owner = connection,
                     });
    DL_APPEND(connections->all, connection);
    serve(connection);
}

void connections_close_all(struct connections *connections)
{
    struct connection *connection;
    struct connection *following;

    DL_FOREACH_SAFE (connections->all, connection, following)
        close_connection(connection);
}
