#include "broker/control/callers.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <sys/socket.h>

#include "protocol/support/map.h"

struct caller {
    struct callers *callers;
    struct evhttp_connection *connection;
    int64_t request_bytes; /* Received since the last reply was sent. */
    int64_t reply_bytes;   /* A reply is one block, so it counts in full until all of it is sent. */
    bool is_held;
    struct event *hang_up;
    void (*on_left)(void *context);
    void *context;
    struct caller *prev, *next;
};

/* One reply must fit, however large it is. */
static int64_t bytes_of_caller(const struct caller *caller)
{
    return caller->request_bytes + MIN(caller->reply_bytes, caller->callers->most_bytes / 2);
}

static void on_traffic(struct evbuffer *buffer, const struct evbuffer_cb_info *change,
                       void *context)
{
    struct caller *caller = context;
    struct callers *callers = caller->callers;
    struct evbuffer *input =
        bufferevent_get_input(evhttp_connection_get_bufferevent(caller->connection));

    callers->bytes -= bytes_of_caller(caller);
    *(buffer == input ? &caller->request_bytes : &caller->reply_bytes) += (int64_t)change->n_added;
    if (buffer != input && evbuffer_get_length(buffer) == 0) {
        caller->request_bytes = (int64_t)evbuffer_get_length(input);
        caller->reply_bytes = 0;
    }
    callers->bytes += bytes_of_caller(caller);
    DL_DELETE(callers->all, caller);
    DL_PREPEND(callers->all, caller);
    if (callers->bytes > callers->most_bytes)
        event_active(callers->review, 0, 0);
}

static void on_closed(struct evhttp_connection *connection, void *context)
{
    struct caller *caller = context;
    struct bufferevent *stream = evhttp_connection_get_bufferevent(connection);

    evbuffer_remove_cb(bufferevent_get_input(stream), on_traffic, caller);
    evbuffer_remove_cb(bufferevent_get_output(stream), on_traffic, caller);
    event_free(caller->hang_up);
    caller->callers->count--;
    caller->callers->bytes -= bytes_of_caller(caller);
    DL_DELETE(caller->callers->all, caller);
    free(caller);
}

static void on_readable(evutil_socket_t socket, short events, void *context)
{
    struct caller *caller = context;

    if (recv(socket, &(char){}, 1, MSG_PEEK) <= 0)
        caller->on_left(caller->context);
}

static void close_for_limit(struct callers *callers, struct evhttp_connection *connection,
                            const char *limit)
{
    if (limit != callers->last_warning)
        log_warning(callers->logger, "closing control connections to stay within %s", limit);
    callers->last_warning = limit;
    evhttp_connection_free(connection);
}

/* libevent 2.1 tells of no new connection, but makes it the context of the stream it asked for. */
static void admit_newcomer(struct callers *callers)
{
    struct bufferevent *stream = callers->newcomer;
    void *connection;

    callers->newcomer = NULL;
    bufferevent_getcb(stream, NULL, NULL, NULL, &connection);
    if (connection != NULL && bufferevent_getfd(stream) >= callers->descriptor_limit) {
        close_for_limit(callers, connection, "`ulimit -n`");
    } else if (connection != NULL) {
        struct caller *caller = xmalloc(sizeof *caller);
        *caller = (struct caller){callers, connection};
        caller->hang_up = event_new(bufferevent_get_base(stream), bufferevent_getfd(stream),
                                    EV_READ, on_readable, caller);
        evbuffer_add_cb(bufferevent_get_input(stream), on_traffic, caller);
        evbuffer_add_cb(bufferevent_get_output(stream), on_traffic, caller);
        evhttp_connection_set_closecb(connection, on_closed, caller);
        DL_PREPEND(callers->all, caller);
        callers->count++;
    }
    bufferevent_decref(stream);
}

/* Those that have been still for longest go first, so a caller that behaves is served. */
void callers_review(struct callers *callers)
{
    if (callers->newcomer != NULL)
        admit_newcomer(callers);
    struct caller *earlier = callers->all != NULL ? callers->all->prev : NULL;
    while (earlier != NULL &&
           (callers->count > callers->most_count || callers->bytes > callers->most_bytes)) {
        struct caller *caller = earlier;
        earlier = caller == callers->all ? NULL : caller->prev;
        if (!caller->is_held && callers->count > callers->most_count)
            close_for_limit(callers, caller->connection, "control.max.connections and `ulimit -n`");
        else if (!caller->is_held && bytes_of_caller(caller) > 0)
            close_for_limit(callers, caller->connection, "control.max.buffered.bytes");
    }
}

static void on_review(evutil_socket_t none, short events, void *callers)
{
    callers_review(callers);
}

static struct bufferevent *on_accepted(struct event_base *base, void *context)
{
    struct callers *callers = context;

    /* The listener accepts all that are waiting in one go. */
    callers_review(callers);
    callers->newcomer = bufferevent_socket_new(base, -1, 0);
    bufferevent_incref(callers->newcomer);
    event_active(callers->review, 0, 0);
    return callers->newcomer;
}

void callers_watch(struct callers *callers, struct evhttp *server, struct event_base *base)
{
    callers->review = event_new(base, -1, 0, on_review, callers);
    evhttp_set_bevcb(server, on_accepted, callers);
}

void callers_close(struct callers *callers)
{
    if (callers->newcomer != NULL)
        bufferevent_decref(callers->newcomer);
    event_free(callers->review);
}

static struct caller *find_caller(const struct callers *callers, struct evhttp_request *request)
{
    struct evhttp_connection *wanted = evhttp_request_get_connection(request);
    struct caller *caller;

    DL_SEARCH_SCALAR(callers->all, caller, connection, wanted);
    return caller;
}

void callers_hold(struct callers *callers, struct evhttp_request *request,
                  void (*on_left)(void *context), void *context)
{
    struct caller *caller = find_caller(callers, request);

    caller->is_held = true;
    caller->on_left = on_left;
    caller->context = context;
    if (on_left != NULL)
        event_add(caller->hang_up, NULL);
}

void callers_release(struct callers *callers, struct evhttp_request *request)
{
    struct caller *caller = find_caller(callers, request);

    if (caller == NULL)
        return;
    caller->is_held = false;
    event_del(caller->hang_up);
}
