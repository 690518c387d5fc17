/* Simulated clients. Each has one connection and one request at a time, and hears a reply at the
 * moment that it leaves the broker, unless the network loses it. */
#pragma once

#include "tests/sim/sim.h"

struct actor;

struct role {
    const char *name;
    int count;
    size_t size; /* Of a struct that starts with a struct actor, and starts zeroed. */
    /* Sends a request, or rests. It is also how a request whose reply never came is retried. */
    void (*act)(struct actor *actor);
    /* Whether it has done all that the phase asks of it. */
    bool (*is_content)(const struct actor *actor);
};

typedef void reply_handler(struct actor *actor, const void *response);

struct actor {
    struct sim *sim;
    const struct role *role;
    int index; /* Among those of its role. */
    char name[24];
    int64_t wake_ms;
    /* Whether a request that it has given up on may still reach the broker later. */
    bool leaves_strays;

    struct link *link;
    const struct api_spec *api; /* NULL unless it awaits a reply. */
    int16_t version;
    int32_t correlation_id;
    int64_t sent_ms;
    int64_t sent_state_ms;
    enum phase sent_phase;
    reply_handler *hear;
};

extern const struct role classic_member_role, consumer_member_role, producer_role, transactor_role,
    reader_role, offset_reader_role;

/* The node may be NO_NODE or down, and then the actor just rests. */
void actor_ask(struct actor *actor, int32_t node_id, const struct api_spec *api, int version,
               const void *request, reply_handler *hear);
void actor_rest(struct actor *actor, int64_t ms);
/* Acts, delivers what it has sent, or gives up waiting. Returns whether anything happened. */
bool actor_step(struct actor *actor);

/* Where to send a request. Now and then the answer is out of date. */
int32_t actor_leader(struct actor *actor, int32_t partition);
int32_t actor_coordinator(struct actor *actor, enum coordinator_kind kind, struct bytes id);

/* Rests and returns true if clients would simply try again after this error. */
bool actor_retries(struct actor *actor, int16_t error);
[[noreturn]] void actor_fail(const struct actor *actor, int16_t error);

void links_deliver_strays(struct sim *sim);
void links_close_all(struct sim *sim);
/* Frees the links that have closed. Call it between steps. */
void links_sweep(struct sim *sim);

/* requests.c: what several roles send. */

struct bytes group_name(enum group_index group);

struct production {
    int64_t value;
    int16_t version;
    int16_t acks;
    struct bytes transactional_id;
    int64_t producer_id;
    int16_t epoch;
    int32_t sequence;
};

void actor_produce(struct actor *actor, const struct production *production, reply_handler *hear);
/* Gives the error, and notes a success in the ledger. */
int16_t actor_hear_produce(struct actor *actor, const struct production *production,
                           const struct produce_response *response);

/* Commits the next number to the partition with the actor's own index. */
void actor_commit(struct actor *actor, enum group_index group, struct offset_commit_request request,
                  reply_handler *hear);
int16_t actor_hear_commit(struct actor *actor, enum group_index group,
                          const struct offset_commit_response *response);
