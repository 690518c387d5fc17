/* The broker on a libuv loop, with real ports, threads, disk and time. */
#pragma once

#include "broker/net/kafka_ports.h"
#include "storage/disk.h"

struct server {
    uv_loop_t loop;
    struct broker *broker;
    struct kafka_ports ports;
    struct connections connections;
    struct wall_clock wall;
    struct random random;
    struct disk disk;
    struct executor *workers;
    uv_prepare_t turn_end;
    uv_timer_t alarm;
    int64_t alarm_due_ms;
    bool is_serving;
};

/* Binds the ports, and touches nothing else. End with server_close(), after a failure too. */
[[nodiscard]] bool server_bind(struct server *server, const struct settings *settings,
                               struct listener_specs listeners, struct logger *logger,
                               struct problem *problem);
/* Recovers the broker and starts accepting. */
[[nodiscard]] bool server_start(struct server *server, const struct settings *settings,
                                struct logger *logger, struct problem *problem);
/* As broker_reset(), keeping the ports. After a failure the server stops. */
[[nodiscard]] bool server_reset(struct server *server, struct problem *problem);

/* Returns after server_stop(). */
void server_run(struct server *server);
void server_stop(struct server *server);
/* Close every other handle on the loop first. */
void server_close(struct server *server);
