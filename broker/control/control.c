#include "broker/control/control.h"

#include "broker/control/http.h"

enum {
    PORT_DISTANCE = 100,
    MOST_RUNNING_CALLS = 10000
};

static struct http_call *whole_call(struct control_call *call)
{
    return CONTAINER_OF(call, struct http_call, call);
}

/* Replies */

static void on_durable(struct store_waiter *waiter)
{
    struct http_call *call = CONTAINER_OF(waiter, struct http_call, waiter);
    struct control *control = call->call.control;

    DL_DELETE(control->running, call);
    control->running_count--;
    http_answer(control->http, call);
}

static void reply(struct http_call *call, int status)
{
    struct store *store = call->call.broker->env.store;

    call->status = status;
    call->call.cancel = NULL;
    call->waiter.wake = on_durable;
    if (status == STATUS_OK && !store_is_durable(store, store_position(store)))
        store_await(store, &call->waiter);
    else
        on_durable(&call->waiter);
}

void control_reply_status(struct control_call *call, int status, json_t *body)
{
    whole_call(call)->json = body;
    if (body == NULL)
        control_refuse(call, STATUS_FAILED, "the reply holds text that JSON cannot carry");
    else
        reply(whole_call(call), status);
}

void control_reply(struct control_call *call, json_t *body)
{
    control_reply_status(call, STATUS_OK, body);
}

void control_reply_written(struct control_call *call, struct reply_writer writer)
{
    whole_call(call)->writer = writer;
    reply(whole_call(call), STATUS_OK);
}

void control_refuse(struct control_call *call, int status, const char *format, ...)
{
    struct buffer reason = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&reason, format, arguments);
    va_end(arguments);
    whole_call(call)->json = http_error_json(buffer_bytes(&reason));
    buffer_free(&reason);
    reply(whole_call(call), status);
}

void control_cancel_calls(struct control *control, const char *reason)
{
    struct http_call *call;
    struct http_call *following;

    DL_FOREACH_SAFE (control->running, call, following) {
        if (call->call.cancel != NULL) {
            call->call.cancel(&call->call);
        } else if (call->waiter.wake != NULL) {
            store_cancel(call->call.broker->env.store, &call->waiter);
            json_decref(call->json);
        } else {
            continue; /* The call that is doing this. */
        }
        control_refuse(&call->call, STATUS_UNAVAILABLE, "%s", reason);
    }
}

/* Calls */

static void hand_over(void *context, struct http_call *call)
{
    struct control *control = context;

    uv_mutex_lock(&control->lock);
    DL_APPEND(control->arrived, call);
    uv_mutex_unlock(&control->lock);
    uv_async_send(&control->wakeup);
}

static void run_call(struct control *control, struct http_call *call)
{
    call->call.broker = control->server->broker;
    call->call.control = control;
    DL_APPEND(control->running, call);
    if (++control->running_count > MOST_RUNNING_CALLS)
        control_refuse(&call->call, STATUS_TOO_MANY, "%d calls are waiting already",
                       MOST_RUNNING_CALLS);
    else if (control->is_closing || !control->server->is_serving)
        control_refuse(&call->call, STATUS_UNAVAILABLE, "muster is stopping");
    else
        call->route->handle(&call->call);
}

static void on_wakeup(uv_async_t *wakeup)
{
    struct control *control = CONTAINER_OF(wakeup, struct control, wakeup);

    uv_mutex_lock(&control->lock);
    struct http_call *arrived = control->arrived;
    control->arrived = NULL;
    uv_mutex_unlock(&control->lock);

    struct http_call *call;
    struct http_call *following;
    wall_clock_update(&control->server->wall);
    DL_FOREACH_SAFE (arrived, call, following)
        run_call(control, call);
}

static void on_first_connection(struct port *port, int socket)
{
    struct control *control = port->owner;
    const struct env *env = &control->server->broker->env;
    const struct http_options options = {
        .port = port,
        .token = control->token,
        .max_body_bytes = env->settings->control_max_body_bytes,
        .hand_over = hand_over,
        .context = control,
    };

    port_unwatch(port);
    control->http = http_start(&options);
    if (control->http == NULL) {
        log_error(env->logger, "closing the control port: there is no thread or descriptor for it");
        port_close(port);
    }
}

/* Opening and closing */

static bool needs_token(const struct control *control)
{
    const struct guards *guards = &control->server->connections.guards;
    bool needs = !port_is_loopback_only(&control->port);

    for (int32_t i = 0; i < guards->listeners.count; i++)
        needs |= guards->items[i].authenticates;
    return needs;
}

static bool choose_token(struct control *control, const struct settings *settings,
                         struct problem *problem)
{
    struct uuid secret;

    if (*settings->control_token != '\0') {
        control->token = xstrdup(settings->control_token);
    } else if (needs_token(control)) {
        if (uv_random(NULL, NULL, &secret, sizeof secret, 0, NULL) != 0)
            return problem_set(problem,
                               "the system has no randomness for a token; set control.token");
        control->token = xstrdup(uuid_format(secret).text);
    }
    return true;
}

bool control_open(struct control *control, struct server *server, const struct settings *settings,
                  struct problem *problem)
{
    int32_t kafka_port = server->ports.listeners.items->port;
    int32_t number = settings->control_port >= 0 ? settings->control_port
                     : kafka_port == 0           ? 0
                                                 : kafka_port + PORT_DISTANCE;

    control->server = server;
    control->port = (struct port){.on_ready = on_first_connection, .owner = control};
    uv_async_init(&server->loop, &control->wakeup, on_wakeup);
    uv_mutex_init(&control->lock);
    if (!port_open(&control->port,
                   *settings->control_host != '\0' ? settings->control_host : settings->host,
                   number, "--control-port", problem))
        return false;
    port_watch(&control->port, &server->loop);
    return choose_token(control, settings, problem);
}

void control_close(struct control *control)
{
    if (control->server == NULL)
        return;
    if (control->http != NULL) {
        http_stop(control->http);
        control->is_closing = true;
        on_wakeup(&control->wakeup);
        control_cancel_calls(control, "muster is stopping");
        http_free(control->http);
    }
    port_close(&control->port);
    uv_close((uv_handle_t *)&control->wakeup, NULL);
    uv_mutex_destroy(&control->lock);
    free(control->token);
}

char *control_url(const struct control *control)
{
    char *address = port_dial_address(&control->port);
    char *url = xasprintf("http://%s", address);

    free(address);
    return url;
}
