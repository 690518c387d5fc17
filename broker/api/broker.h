/* The whole broker, without its I/O: the server, the unit tests and the simulation each drive one.
 */
#pragma once

#include "broker/base/env.h"
#include "broker/base/time_skips.h"
#include "storage/executor.h"

/* What the driver hands in. It owns all of it, and keeps it alive until broker_close(). */
struct broker_host {
    const struct settings *settings;
    struct clock *clock;
    struct logger *logger;
    struct random *random;
    struct executor *executor;
    struct disk *disk; /* Unused under --memory. */
    struct network *network;
    int64_t (*stopwatch_us)(void); /* Times requests for the metrics. NULL uses the clock. */
};

struct broker {
    struct env env;
    int64_t next_warnings_ms[SETTING_COUNT];
    struct broker_host host;
    struct data_dir *data_dir; /* NULL under --memory. */
    struct cluster *cluster;
    struct groups *groups;
    struct historian *historian;
    struct lag_tracker *lag_tracker;
    struct former_member *former_members;
    struct txns *txns;
    struct time_skips *time_skips;
    struct fetches *fetches;

    struct api_table *apis;
    struct faults *faults;
    struct request_log *request_log;
    struct sessions *sessions;
};

/* Recovers the data directory. Returns NULL on failure. */
[[nodiscard]] struct broker *broker_open(const struct broker_host *host, struct problem *problem);
/* Fires due timers, starts syncs and resumes connections. Call it after each batch of events. */
void broker_end_turn(struct broker *broker);
/* Skips time, and fills in the report, whose arena the caller frees. False if the disk is full. */
[[nodiscard]] bool broker_skip(struct broker *broker, int64_t ms, bool ages_records,
                               struct skip_report *report);
/* Returns the findings and the request log to their state at start. */
void broker_clear_findings_and_log(struct broker *broker);
/* Drops every connection and all state, the data directory's too. After a failure, only
 * broker_close() may follow. */
[[nodiscard]] bool broker_reset(struct broker *broker, struct problem *problem);
/* A clean stop. Close every session first. */
void broker_close(struct broker *broker);
