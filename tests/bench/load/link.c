#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "protocol/codec/catalog.h"
#include "protocol/support/byte_order.h"
#include "tests/bench/load/load.h"

enum {
    PATIENCE_S = 90,
    RETRY_PAUSE_US = 20000,
    SMALLEST_READ = 2048,
    MOST_EVENTS = 256
};

void fail(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

int64_t argument(const struct load *load, const char *name, int64_t usual)
{
    size_t length = strlen(name);

    for (char **each = load->arguments; *each != NULL && strcmp(*each, "--") != 0; each++)
        if (strncmp(*each, name, length) == 0 && (*each)[length] == '=')
            return strtoll(*each + length + 1, NULL, 10);
    return usual;
}

void load_negotiate(struct load *load)
{
    static const struct {
        const struct api_spec *api;
        int16_t version;
    } newest_used[] = {{&api_versions_api, 2},
                       {&join_group_api, 5},
                       {&sync_group_api, 3},
                       {&heartbeat_api, 3},
                       {&leave_group_api, 1}};

    load->main = link_open(load, NULL);
    const struct api_versions_response *offered =
        link_call(load->main, &api_versions_api, &api_versions_request_defaults);

    for (int key = 0; key < KEY_LIMIT; key++) {
        const struct api_spec *api = catalog_find_key(key);
        load->versions[key] = load->is_floor && api != NULL ? api->versions.last : -1;
    }
    FOR_EACH (entry, offered->api_keys) {
        const struct api_spec *api = catalog_find_key(entry->api_key);
        if (api != NULL)
            load->versions[api->key] = MIN(entry->max_version, api->versions.last);
    }
    /* As librdkafka sends them. Its mock offers newer ones, and fails on those. */
    for (size_t i = 0; i < COUNT_OF(newest_used); i++) {
        int16_t *version = &load->versions[newest_used[i].api->key];
        *version = MIN(*version, newest_used[i].version);
    }
}

struct link *link_try_open(struct load *load, void *owner)
{
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const struct timeval patience = {.tv_sec = PATIENCE_S};

    if (connection < 0)
        return NULL;
    if (connect(connection, (struct sockaddr *)&load->address, sizeof load->address) != 0) {
        close(connection);
        return NULL;
    }
    struct link *link = arena_calloc(&load->lasting, 1, sizeof *link);
    *link = (struct link){.load = load, .socket = connection, .owner = owner};
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    /* Closing with a reset leaves no port in TIME_WAIT for the next run to lack. */
    setsockopt(connection, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    epoll_ctl(load->poll, EPOLL_CTL_ADD, connection, &(struct epoll_event){EPOLLIN, {.ptr = link}});
    return link;
}

struct link *link_open(struct load *load, void *owner)
{
    struct link *link = link_try_open(load, owner);

    if (link == NULL)
        fail("cannot connect: %s", strerror(errno));
    return link;
}

static void encode(struct load *load, const struct api_spec *api, const void *request,
                   struct buffer *out)
{
    const struct request_header header = {api->key, load->versions[api->key], 1, BYTES("bench")};

    if (header.version < 0)
        fail("%s is not served", api->name);
    frame_encode_request(api, &header, request, out);
}

struct bytes load_encode(struct load *load, const struct api_spec *api, const void *request)
{
    struct buffer out = {0};

    encode(load, api, request, &out);
    struct bytes frame = arena_copy(&load->lasting, buffer_bytes(&out));
    buffer_free(&out);
    return frame;
}

static void link_write(struct link *link, struct bytes frames)
{
    for (size_t at = 0; at < frames.size;) {
        ssize_t sent = send(link->socket, frames.data + at, frames.size - at, 0);
        if (sent <= 0)
            fail("cannot send %s: %s", link->api->name, strerror(errno));
        at += (size_t)sent;
    }
}

void link_send_frame(struct link *link, const struct api_spec *api, struct bytes frame)
{
    link->api = api;
    link->in_flight++;
    /* Copying a large frame first would make the load the slower side. */
    if (frame.size > SMALLEST_READ && link->unsent.size == 0)
        link_write(link, frame);
    else
        buffer_append(&link->unsent, frame.data, frame.size);
}

void link_send(struct link *link, const struct api_spec *api, const void *request)
{
    link_send_frame(link, api, NULL_BYTES);
    encode(link->load, api, request, &link->unsent);
}

void link_flush(struct link *link)
{
    link_write(link, buffer_bytes(&link->unsent));
    link->unsent.size = 0;
}

/* How many bytes the next reply has, or SIZE_MAX if that is not known yet. */
static size_t next_reply_size(const struct link *link)
{
    return link->received.size - link->read_at < FRAME_PREFIX_SIZE
               ? SIZE_MAX
               : FRAME_PREFIX_SIZE + (size_t)load_be32(link->received.data + link->read_at);
}

static bool has_reply(const struct link *link)
{
    return next_reply_size(link) <= link->received.size - link->read_at;
}

static void receive(struct link *link)
{
    struct buffer *received = &link->received;

    buffer_drop_front(received, link->read_at);
    link->read_at = 0;
    size_t expected =
        next_reply_size(link) == SIZE_MAX ? 0 : next_reply_size(link) - received->size;
    char *space = buffer_reserve(received, MAX(expected, SMALLEST_READ));
    ssize_t size = recv(link->socket, space, received->capacity - received->size, 0);
    if (size <= 0)
        fail("no reply to %s: %s", link->api != NULL ? link->api->name : "nothing",
             size == 0 ? "the connection closed" : strerror(errno));
    received->size += (size_t)size;
}

static void *take_reply(struct link *link)
{
    static alignas(8) char usual_space[4096];
    struct load *load = link->load;
    size_t size = next_reply_size(link);
    struct decoder decoder = {
        .input = {link->received.data + link->read_at + FRAME_PREFIX_SIZE,
                  size - FRAME_PREFIX_SIZE},
        .arena = &load->scratch,
        .element_limit = INT32_MAX,
    };
    int32_t correlation_id;

    link->read_at += size;
    link->in_flight--;
    arena_free(&load->scratch);
    load->scratch = arena_over(usual_space, sizeof usual_space);
    if (load->is_floor)
        return schema_new(link->api->response, &load->scratch);
    void *response =
        frame_decode_response(&decoder, link->api, load->versions[link->api->key], &correlation_id);
    if (response == NULL)
        fail("the reply to %s is malformed: %s", link->api->name, decoder.fault);
    return response;
}

void *link_await(struct link *link)
{
    link_flush(link);
    while (!has_reply(link))
        receive(link);
    return take_reply(link);
}

void *link_call(struct link *link, const struct api_spec *api, const void *request)
{
    link_send(link, api, request);
    return link_await(link);
}

void load_pump(struct load *load, void (*on_reply)(struct link *link, void *response))
{
    struct epoll_event events[MOST_EVENTS];
    int count = epoll_wait(load->poll, events, MOST_EVENTS, PATIENCE_S * 1000);

    if (count == 0)
        fail("no reply for %d s", PATIENCE_S);
    for (int i = 0; i < count; i++) {
        struct link *link = events[i].data.ptr;
        receive(link);
        while (has_reply(link))
            on_reply(link, take_reply(link));
        link_flush(link);
    }
}

void expect_success(const struct api_spec *api, const void *response)
{
    enum kafka_error error = message_first_error(api->response, response);

    if (error != KAFKA_NONE)
        fail("%s failed with %s", api->name, kafka_error_name(error));
}

void *link_call_until_success(struct link *link, const struct api_spec *api, const void *request)
{
    int64_t deadline_ns = now_ns() + PATIENCE_S * INT64_C(1000000000);
    void *response;

    while (message_first_error(api->response, response = link_call(link, api, request)) !=
               KAFKA_NONE &&
           now_ns() < deadline_ns)
        usleep(RETRY_PAUSE_US);
    expect_success(api, response);
    return response;
}
