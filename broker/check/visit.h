/* One run's dealings with the target: named clients, their connections and their replies. */
#pragma once

#include "broker/check/target.h"

constexpr int BEST_NODE = -1; /* The coordinator or leader of what the request names. */
constexpr int PAUSE_BEFORE_RETRY_MS = 20;

struct actor_request {
    const struct api_spec *api;
    int version;
    json_t *fields;   /* As shape_message() takes them, with those of the envelope among them. */
    json_t *defaults; /* May be NULL. */
    bool has_no_reply;
};

struct actor_reply {
    const struct api_spec *api;
    int version;
    json_t *fields; /* The caller's to free. Includes elapsed_ms, the time since the request. */
};

struct visit {
    const struct target *target;
    const char *prefix;
    struct buffer *transcript; /* Gets the clients' requests and replies. May be NULL. */
    struct problem *problem;   /* Says why the last call failed. */
    struct actor *actors;
    struct arena arena;

    json_t *topic_ids;
    json_t *coordinators; /* Places in target->nodes, by kind and key. */
    json_t *last_answer;

    /* What requests have named, as the keys of objects. A group's value lists its member ids. */
    json_t *topics;
    json_t *groups;
    json_t *transactional_ids;
    bool has_altered_settings;
};

/* Borrows all its arguments. */
struct visit *visit_new(const struct target *target, const char *prefix, struct buffer *transcript,
                        struct problem *problem);
void visit_free(struct visit *visit);

/* The client of that name, which is also its client id. It connects to nodes as it needs them. */
struct actor *visit_actor(struct visit *visit, const char *name);
[[nodiscard]] bool actor_send(struct actor *actor, const struct actor_request *request);
/* To the node that it last used. */
[[nodiscard]] bool actor_send_bytes(struct actor *actor, struct bytes bytes);
/* Awaits the reply to its oldest open request, and disconnects if the broker has. */
[[nodiscard]] enum arrival actor_receive(struct actor *actor, int timeout_ms,
                                         struct actor_reply *reply);
bool actor_awaits_reply(const struct actor *actor);
void actor_disconnect(struct actor *actor);

/* A request of the runner's own, at the newest version, to a place in target->nodes or BEST_NODE.
 * Takes over `fields`, and drops those that the version lacks. Lends the reply until the next such
 * request, or gives NULL. */
json_t *visit_ask(struct visit *visit, int node, const struct api_spec *api, json_t *fields);

/* Pauses, unless the target's timeout has passed since `started_ms`. */
bool visit_may_retry(const struct visit *visit, int64_t started_ms);
