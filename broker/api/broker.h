/* The whole broker, without its I/O: the server, the unit tests and the simulation each drive one.
 */
#pragma once

#include "broker/base/env.h"
#include "storage/executor.h"

/* What the driver hands in. It owns all of it, and keeps it alive until broker_close(). */
struct broker_host {
    const struct settings *settings;
    struct clock *clock;
    struct logger *logger;
    struct random *random;
    struct executor *executor;
    struct disk *disk; /* Unused under --memory. */
};

struct broker {
    struct env env;
    struct broker_host host;
    struct data_dir *data_dir; /* NULL under --memory. */
    struct cluster *cluster;
    struct groups *groups;
    struct txns *txns;
    struct sessions *sessions;
};

/* Recovers the data directory. Returns NULL on failure. */
struct broker *broker_open(const struct broker_host *host, struct problem *problem);
/* Fires due timers, starts syncs and resumes connections. Call it after each batch of events. */
void broker_end_turn(struct broker *broker);
/* A clean stop. Close every session first. */
void broker_close(struct broker *broker);
