#include "broker/net/server.h"

#include <signal.h>

#include "broker/net/system.h"
#include "broker/net/workers.h"

static int64_t stopwatch_us(void)
{
    return (int64_t)(uv_hrtime() / 1000);
}

/* Timers run before the turn ends, so this need only wake the loop. */
static void on_alarm(uv_timer_t *alarm)
{
    CONTAINER_OF(alarm, struct server, alarm)->alarm_due_ms = INT64_MAX;
}

static void on_turn_end(uv_prepare_t *turn_end)
{
    struct server *server = CONTAINER_OF(turn_end, struct server, turn_end);

    wall_clock_update(&server->wall);
    broker_end_turn(server->broker);

    int64_t delay_ms = wall_clock_next_delay_ms(&server->wall);
    if (delay_ms >= 0 && delay_ms < server->alarm_due_ms - server->wall.clock.real_ms) {
        server->alarm_due_ms = server->wall.clock.real_ms + delay_ms;
        uv_timer_start(&server->alarm, on_alarm, (uint64_t)delay_ms, 0);
    }
}

static void prepare_process(void)
{
    sigset_t none;

    /* A parent's blocked signals are inherited, and would leave no way to stop. */
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* Both come back as errors from the call that failed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    system_raise_file_limit();
}

bool server_bind(struct server *server, const struct settings *settings,
                 struct listener_specs listeners, struct logger *logger, struct problem *problem)
{
    prepare_process();
    *server = (struct server){.disk = posix_disk(), .alarm_due_ms = INT64_MAX};
    int error = uv_loop_init(&server->loop);
    if (error == 0)
        error = uv_random(NULL, NULL, &server->random, sizeof server->random, 0, NULL);
    if (error != 0)
        return problem_set(problem, "cannot set up the event loop: %s", uv_strerror(error));
    uv_prepare_init(&server->loop, &server->turn_end);
    uv_timer_init(&server->loop, &server->alarm);
    wall_clock_init(&server->wall, &server->loop);
    server->workers = workers_new(&server->loop, logger);
    server->connections.wall = &server->wall;
    return guards_open(&server->connections.guards, settings, listeners, logger, problem) &&
           kafka_ports_open(&server->ports, listeners, settings->nodes, &server->connections,
                            problem);
}

static void set_serving(struct server *server, bool is_serving)
{
    if (is_serving) {
        kafka_ports_serve(&server->ports);
        uv_prepare_start(&server->turn_end, on_turn_end);
    } else if (server->is_serving) {
        kafka_ports_pause(&server->ports);
        uv_prepare_stop(&server->turn_end);
    }
    server->is_serving = is_serving;
}

bool server_start(struct server *server, const struct settings *settings, struct logger *logger,
                  struct problem *problem)
{
    const struct broker_host host = {
        .settings = settings,
        .clock = &server->wall.clock,
        .logger = logger,
        .random = &server->random,
        .executor = server->workers,
        .disk = &server->disk,
        .network = &server->ports.network,
        .stopwatch_us = stopwatch_us,
    };

    server->broker = server->connections.broker = broker_open(&host, problem);
    set_serving(server, server->broker != NULL &&
                            guards_certify(&server->connections.guards, settings, logger, problem));
    return server->is_serving;
}

bool server_reset(struct server *server, struct problem *problem)
{
    set_serving(server, false);
    set_serving(server, broker_reset(server->broker, problem));
    if (!server->is_serving)
        server_stop(server);
    return server->is_serving;
}

void server_run(struct server *server)
{
    uv_run(&server->loop, UV_RUN_DEFAULT);
}

void server_stop(struct server *server)
{
    uv_stop(&server->loop);
}

void server_close(struct server *server)
{
    if (server->workers == NULL)
        return;
    set_serving(server, false);
    kafka_ports_close(&server->ports);
    connections_close_all(&server->connections);
    guards_close(&server->connections.guards);
    if (server->broker != NULL)
        broker_close(server->broker);
    workers_close(server->workers);
    uv_close((uv_handle_t *)&server->turn_end, NULL);
    uv_close((uv_handle_t *)&server->alarm, NULL);
    while (uv_run(&server->loop, UV_RUN_DEFAULT) != 0)
        ;
    uv_loop_close(&server->loop);
    clock_free(&server->wall.clock);
}
