/* The floor: a bare libuv server that answers each frame with its correlation id and nothing more.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "protocol/support/byte_order.h"

enum {
    READ_SIZE = 64 * 1024,
    HEADER_SIZE = 12,
    CORRELATION_ID_AT = 8,
    REPLY_SIZE = 14
};

struct connection {
    uv_tcp_t socket;
    char header[HEADER_SIZE];
    size_t header_size;
    size_t body_left;
};

static void lend_buffer(uv_handle_t *socket, size_t suggested, uv_buf_t *buffer)
{
    static char space[READ_SIZE];

    *buffer = uv_buf_init(space, sizeof space);
}

static void on_close(uv_handle_t *socket)
{
    free(socket);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer)
{
    static char replies[(READ_SIZE / HEADER_SIZE + 1) * REPLY_SIZE];
    struct connection *connection = (struct connection *)socket;
    uv_buf_t out = uv_buf_init(replies, 0);

    for (size_t at = 0; (ssize_t)at < size;) {
        size_t left = (size_t)size - at;
        size_t wanted = HEADER_SIZE - connection->header_size;
        if (wanted > 0) {
            size_t part = left < wanted ? left : wanted;
            memcpy(connection->header + connection->header_size, buffer->base + at, part);
            connection->header_size += part;
            at += part;
            if (part < wanted)
                break;
            connection->body_left = (size_t)load_be32(connection->header) + 4 - HEADER_SIZE;
            left -= part;
        }
        size_t skipped = left < connection->body_left ? left : connection->body_left;
        at += skipped;
        connection->body_left -= skipped;
        if (connection->body_left == 0) {
            store_be32(out.base + out.len, REPLY_SIZE - 4);
            memcpy(out.base + out.len + 4, connection->header + CORRELATION_ID_AT, 4);
            out.len += REPLY_SIZE;
            connection->header_size = 0;
        }
    }
    if (size < 0 || (out.len > 0 && uv_try_write(socket, &out, 1) != (int)out.len))
        uv_close((uv_handle_t *)socket, on_close);
}

static void on_connection(uv_stream_t *listener, int status)
{
    struct connection *connection = calloc(1, sizeof *connection);

    if (connection == NULL)
        abort();
    uv_tcp_init(listener->loop, &connection->socket);
    uv_accept(listener, (uv_stream_t *)&connection->socket);
    uv_tcp_nodelay(&connection->socket, 1);
    uv_read_start((uv_stream_t *)&connection->socket, lend_buffer, on_read);
}

int main(int argc, char **argv)
{
    struct sockaddr_in address;
    uv_tcp_t listener;

    signal(SIGPIPE, SIG_IGN);
    uv_tcp_init(uv_default_loop(), &listener);
    if (argc != 2 || uv_ip4_addr("127.0.0.1", (int)strtol(argv[1], NULL, 10), &address) != 0 ||
        uv_tcp_bind(&listener, (struct sockaddr *)&address, 0) != 0 ||
        uv_listen((uv_stream_t *)&listener, UINT16_MAX, on_connection) != 0) {
        fputs("usage: echo FREE_PORT\n", stderr);
        return EXIT_FAILURE;
    }
    return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
