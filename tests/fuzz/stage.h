/* A whole broker on a model disk, with a few connections. Set FUZZ_TRACE=1 to see what it does. */
#pragma once

#include "broker/api/session.h"
#include "tests/fuzz/composer.h"
#include "tests/unit/support/job_queue.h"
#include "tests/unit/support/model_disk.h"

enum {
    CONNECTION_COUNT = 4
};

struct connection {
    struct stage *stage;
    struct session *session; /* NULL while closed. */
    struct buffer unsent;
    struct buffer received;
    struct memories memories;
};

struct stage {
    struct broker *broker; /* NULL while stopped. */
    struct settings settings;
    struct clock clock;
    struct logger logger;
    struct random random;
    struct network network;
    struct job_queue jobs;
    struct model_disk disk;
    struct problem problem; /* Why the last start failed. */
    struct arena arena;
    struct users *users; /* If set, new connections must log in. */
    bool checks_replies; /* For requests sent by stage_request() alone. */
    bool is_traced;
    struct connection connections[CONNECTION_COUNT];
};

/* Started, with the topic "a". Settings are names and values in turn, ending with NULL. */
struct stage *stage_new(const char *const *settings);
void stage_free(struct stage *stage);

enum stop {
    STOP_CLEANLY,
    STOP_BY_KILL,
    STOP_BY_POWER_CUT,
    STOP_KINDS,
};

void stage_stop(struct stage *stage, enum stop how);
bool stage_start(struct stage *stage);

/* Each runs the broker until it has nothing left to do. Sending opens a closed connection. */
void stage_settle(struct stage *stage);
void stage_advance(struct stage *stage, int64_t ms);
void stage_send(struct connection *connection, struct bytes bytes);
void stage_disconnect(struct connection *connection);
void stage_request(struct connection *connection, const struct api_spec *api, int version,
                   const void *request);
/* Sends a request that `input` composes. With no input, it is an ordinary one that succeeds. */
void stage_compose(struct connection *connection, const struct api_spec *api, struct bytes *input);
/* The same for any served API. */
void stage_compose_any(struct connection *connection, struct bytes *input);
/* Joins a group, commits, ends one transaction, leaves another open, and reads. */
void stage_do_usual_work(struct connection *connection);
