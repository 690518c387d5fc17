#include "broker/control/http.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <event2/thread.h>
#include <signal.h>
#include <unistd.h>

#include "broker/control/admission.h"
#include "broker/control/callers.h"
#include "broker/control/routing.h"
#include "protocol/support/map.h"

constexpr int LARGEST_HEADERS_SIZE = 128 * 1024;
/* Up to this many times the limit, a body is read, so that its refusal can be JSON. */
constexpr int BODY_TOLERANCE = 16;
constexpr int ACCEPT_PAUSE_MS = 50;
/* A reply in the making is not yet counted as buffered, so few are made at a time. */
constexpr int MOST_BRIEF_CALLS = 4;

struct http {
    struct http_options options;
    bool is_loopback_only;
    struct event_base *base;
    struct evhttp *server;
    struct event *wakeup;
    uv_thread_t thread;
    struct callers callers;
    int lasting_count;
    int brief_count;
    struct http_call *queued; /* Brief calls that wait for their turn. */

    uv_mutex_t lock; /* Guards what follows. */
    struct http_call *answered;
    bool is_stopping;
};

static int append_json(const char *text, size_t size, void *body)
{
    return evbuffer_add(body, text, size);
}

static void free_sent(const void *data, size_t size, void *block)
{
    free(block);
}

static void send_answer(struct http_call *call)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(call->request);
    struct evbuffer *body = evhttp_request_get_output_buffer(call->request);

    evhttp_add_header(headers, "Content-Type",
                      call->reply.json != NULL ? "application/json"
                                               : call->reply.writer.content_type);
    evhttp_add_header(headers, "Cache-Control", "no-store");
    evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
    evhttp_add_header(headers, "Content-Security-Policy",
                      "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'");
    if (call->reply.status == STATUS_UNAUTHORIZED)
        evhttp_add_header(headers, "WWW-Authenticate", "Bearer");
    if (call->reply.json != NULL) {
        json_dump_callback(call->reply.json, append_json, body,
                           JSON_COMPACT | JSON_REAL_PRECISION(12));
        evbuffer_add(body, "\n", 1);
    } else {
        struct buffer text = {0};
        call->reply.writer.write(&text, call->reply.writer.subject);
        evbuffer_add_reference(body, buffer_bytes(&text).data, text.size, free_sent, text.data);
    }
    evhttp_send_reply(call->request, call->reply.status, NULL, NULL);
    json_decref(call->reply.json);
    json_decref(call->call.parameters);
    arena_free(&call->call.arena);
    free(call);
}

static const char *method_name(enum evhttp_cmd_type method)
{
    switch (method) {
    case EVHTTP_REQ_GET:
    case EVHTTP_REQ_HEAD:
        return "GET";
    case EVHTTP_REQ_POST:
        return "POST";
    case EVHTTP_REQ_DELETE:
        return "DELETE";
    default:
        return "that method";
    }
}

static int read_call(const struct http *http, struct http_call *call, struct problem *problem)
{
    struct evkeyvalq *headers = evhttp_request_get_input_headers(call->request);
    struct evbuffer *input = evhttp_request_get_input_buffer(call->request);
    const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(call->request);
    const char *path = evhttp_uri_get_path(uri);
    const struct admission_headers sent = {
        .host = evhttp_find_header(headers, "Host"),
        .origin = evhttp_find_header(headers, "Origin"),
        .fetch_site = evhttp_find_header(headers, "Sec-Fetch-Site"),
        .authorization = evhttp_find_header(headers, "Authorization"),
    };

    int status = admission_check_site(&sent, http->is_loopback_only, problem);
    if (status == STATUS_OK)
        status = routing_find(method_name(evhttp_request_get_command(call->request)),
                              path != NULL ? path : "", &call->call, &call->route, problem);
    if (status == STATUS_OK && !call->route->is_public)
        status = admission_check_caller(&sent, http->options.token, problem);
    if (status != STATUS_OK)
        return status;

    /* Those that wait leave room for the call that would end their wait. */
    if (call->route->is_lasting && http->lasting_count >= http->callers.most_count * 3 / 4) {
        problem_set(problem,
                    "%d calls are waiting already; raise control.max.connections or `ulimit -n`",
                    http->lasting_count);
        return STATUS_TOO_MANY;
    }
    size_t size = evbuffer_get_length(input);
    if (size > (size_t)http->options.settings->control_max_body_bytes) {
        problem_set(problem, "the body is larger than control.max.body.bytes (%d)",
                    http->options.settings->control_max_body_bytes);
        return STATUS_TOO_LARGE;
    }
    struct bytes body = {(const char *)evbuffer_pullup(input, -1), size};
    return routing_read_parameters(call->route, evhttp_uri_get_query(uri), body, &call->call,
                                   problem);
}

static void hand_over_queued(struct http *http, int most)
{
    for (; http->queued != NULL && http->brief_count < most; http->brief_count++) {
        struct http_call *call = http->queued;
        DL_DELETE(http->queued, call);
        http->options.hand_over(http->options.context, call);
    }
}

static void abandon(void *context)
{
    struct http_call *call = context;

    call->is_abandoned = true;
    uv_async_send(call->http->options.on_abandoned);
}

static void on_request(struct evhttp_request *request, void *context)
{
    struct http *http = context;
    struct http_call *call = xcalloc(1, sizeof *call);
    struct problem problem;

    call->http = http;
    call->request = request;
    int status = read_call(http, call, &problem);
    if (status != STATUS_OK) {
        call->reply = control_refuse(status, "%s", problem.text);
        send_answer(call);
    } else if (call->route->is_lasting) {
        callers_hold(&http->callers, request,
                     strcmp(call->route->method, "GET") == 0 ? abandon : NULL, call);
        http->lasting_count++;
        http->options.hand_over(http->options.context, call);
    } else {
        callers_hold(&http->callers, request, NULL, NULL);
        DL_APPEND(http->queued, call);
        hand_over_queued(http, MOST_BRIEF_CALLS);
    }
}

static void on_wakeup(evutil_socket_t none, short events, void *context)
{
    struct http *http = context;

    uv_mutex_lock(&http->lock);
    struct http_call *answered = http->answered;
    http->answered = NULL;
    if (http->is_stopping)
        event_base_loopbreak(http->base);
    uv_mutex_unlock(&http->lock);

    struct http_call *call;
    struct http_call *following;
    DL_FOREACH_SAFE (answered, call, following) {
        --*(call->route->is_lasting ? &http->lasting_count : &http->brief_count);
        callers_release(&http->callers, call->request);
        send_answer(call);
        /* At once, before bytes that only reach a socket's buffer make an unread reply the newer.
         */
        callers_review(&http->callers);
    }
    hand_over_queued(http, MOST_BRIEF_CALLS);
}

/* With no descriptor to accept with, the listener would stay ready and spin. */
static void on_accept_failure(struct evconnlistener *listener, void *context)
{
    uv_sleep(ACCEPT_PAUSE_MS);
}

static void run(void *context)
{
    struct http *http = context;
    sigset_t signals;

    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    event_base_loop(http->base, EVLOOP_NO_EXIT_ON_EMPTY);
}

static bool set_up_server(struct http *http)
{
    const struct port *port = http->options.port;
    int32_t idle_ms = http->options.settings->control_max_idle_ms;

    http->server = evhttp_new(http->base);
    http->wakeup = event_new(http->base, -1, 0, on_wakeup, http);
    evhttp_set_gencb(http->server, on_request, http);
    evhttp_set_allowed_methods(http->server, UINT16_MAX & ~EVHTTP_REQ_CONNECT);
    evhttp_set_max_headers_size(http->server, LARGEST_HEADERS_SIZE);
    evhttp_set_max_body_size(http->server, (ssize_t)http->options.settings->control_max_body_bytes *
                                               BODY_TOLERANCE);
    evhttp_set_timeout_tv(http->server, &(struct timeval){idle_ms / 1000, idle_ms % 1000 * 1000L});
    callers_watch(&http->callers, http->server, http->base);
    for (int i = 0; i < port->socket_count; i++) {
        struct evconnlistener *listener =
            evconnlistener_new(http->base, NULL, NULL, LEV_OPT_CLOSE_ON_EXEC, 0, port->sockets[i]);
        if (listener == NULL || evhttp_bind_listener(http->server, listener) == NULL)
            return false;
        evconnlistener_set_error_cb(listener, on_accept_failure);
    }
    return true;
}

struct http *http_start(const struct http_options *options)
{
    evthread_use_pthreads();
    struct event_base *base = event_base_new();
    if (base == NULL)
        return NULL;

    struct http *http = xcalloc(1, sizeof *http);
    http->options = *options;
    http->is_loopback_only = port_is_loopback_only(options->port);
    http->base = base;
    http->callers = (struct callers){
        .logger = options->logger,
        .most_count = MIN(options->settings->control_max_connections, sysconf(_SC_OPEN_MAX) / 4),
        .most_bytes = options->settings->control_max_buffered_bytes,
        .descriptor_limit = port_descriptor_limit(),
    };
    uv_mutex_init(&http->lock);
    if (set_up_server(http) && uv_thread_create(&http->thread, run, http) == 0)
        return http;
    http_free(http);
    return NULL;
}

void http_answer(struct http *http, struct http_call *call)
{
    uv_mutex_lock(&http->lock);
    DL_APPEND(http->answered, call);
    uv_mutex_unlock(&http->lock);
    event_active(http->wakeup, 0, 0);
}

void http_stop(struct http *http)
{
    uv_mutex_lock(&http->lock);
    http->is_stopping = true;
    uv_mutex_unlock(&http->lock);
    event_active(http->wakeup, 0, 0);
    uv_thread_join(&http->thread);
    hand_over_queued(http, INT_MAX);
}

static void on_late_request(struct evhttp_request *request, void *context)
{
    evhttp_send_error(request, STATUS_UNAVAILABLE, "muster is stopping");
}

void http_free(struct http *http)
{
    /* One last pass writes out the answers that say muster is stopping. */
    http->is_stopping = false;
    on_wakeup(-1, 0, http);
    evhttp_set_gencb(http->server, on_late_request, NULL);
    event_base_loop(http->base, EVLOOP_NONBLOCK);
    event_free(http->wakeup);
    evhttp_free(http->server);
    callers_close(&http->callers);
    event_base_free(http->base);
    uv_mutex_destroy(&http->lock);
    free(http);
}
