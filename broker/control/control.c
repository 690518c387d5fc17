#include "broker/control/control.h"

#include "broker/control/http.h"

constexpr int PORT_DISTANCE = 100;

/* Replies */

struct control_reply control_reply(json_t *json)
{
    return json != NULL
               ? (struct control_reply){STATUS_OK, json}
               : control_refuse(STATUS_FAILED, "the reply holds text that JSON cannot carry");
}

struct control_reply control_reply_written(struct reply_writer writer)
{
    return (struct control_reply){STATUS_OK, .writer = writer};
}

struct control_reply control_refuse(int status, const char *format, ...)
{
    struct buffer reason = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf_printable(&reason, format, arguments);
    va_end(arguments);
    json_t *json = json_pack("{ss%}", "error", buffer_bytes(&reason).data, reason.size);
    buffer_free(&reason);
    return (struct control_reply){status, json};
}

struct control_reply control_bad_request(const struct problem *problem)
{
    return control_refuse(STATUS_BAD_REQUEST, "%s", problem->text);
}

struct control_reply control_later(struct control_reply (*resume)(struct control_call *call),
                                   int64_t delay_ms)
{
    return (struct control_reply){.resume = resume, .delay_ms = delay_ms};
}

/* Calls */

/* The one place where a call leaves the loop. The HTTP thread may free it at once. */
static void hand_back(struct store_waiter *waiter)
{
    struct http_call *call = CONTAINER_OF(waiter, struct http_call, waiter);

    DL_DELETE(call->call.control->held, call);
    http_answer(call->call.control->http, call);
}

static void settle(struct http_call *call, struct control_reply reply)
{
    const struct env *env = &call->call.broker->env;

    call->reply = reply;
    if (reply.resume != NULL) {
        timer_start(env->clock, &call->timer, REAL_TIME, reply.delay_ms);
        return;
    }
    timer_stop(env->clock, &call->timer);
    if (call->call.release != NULL)
        call->call.release(&call->call);
    call->call.release = NULL;
    if (reply.status == STATUS_OK && !store_is_durable(env->store, store_position(env->store)))
        store_await(env->store, &call->waiter);
    else
        hand_back(&call->waiter);
}

static void on_resume(struct timer *timer)
{
    struct http_call *call = CONTAINER_OF(timer, struct http_call, timer);

    settle(call, call->reply.resume(&call->call));
}

void control_hasten(struct control_call *call, int64_t delay_ms)
{
    struct timer *timer = &CONTAINER_OF(call, struct http_call, call)->timer;
    struct clock *clock = call->broker->env.clock;

    if (timer->due_ms > clock->real_ms + delay_ms)
        timer_start(clock, timer, REAL_TIME, delay_ms);
}

static void cancel_call(struct http_call *call, const char *reason)
{
    if (call->reply.resume == NULL)
        store_cancel(call->call.broker->env.store, &call->waiter);
    json_decref(call->reply.json);
    settle(call, control_refuse(STATUS_UNAVAILABLE, "%s", reason));
}

void control_cancel_calls(struct control *control, const char *reason)
{
    while (control->held != NULL)
        cancel_call(control->held, reason);
}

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
    call->timer.fire = on_resume;
    call->waiter.wake = hand_back;
    struct control_reply reply = control->is_closing || !control->server->is_serving
                                     ? control_refuse(STATUS_UNAVAILABLE, "muster is stopping")
                                     : call->route->handle(&call->call);
    DL_APPEND(control->held, call);
    settle(call, reply);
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
    DL_FOREACH_SAFE (control->held, call, following)
        if (call->is_abandoned)
            cancel_call(call, "the caller hung up");
}

static void on_first_connection(struct port *port, int socket)
{
    struct control *control = port->owner;
    const struct env *env = &control->server->broker->env;
    const struct http_options options = {
        .port = port,
        .token = control->token,
        .settings = control->server->broker->host.settings,
        .logger = env->logger,
        .hand_over = hand_over,
        .on_abandoned = &control->wakeup,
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
