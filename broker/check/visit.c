#include "broker/check/visit.h"

#include <stdlib.h>

#include "broker/check/envelope.h"
#include "broker/check/route.h"
#include "broker/check/shape.h"
#include "broker/check/value.h"
#include "protocol/support/map.h"

/* Scenarios cannot name a client this. */
#define OWN_ACTOR "muster-check"

struct open_request {
    const struct api_spec *api;
    int version;
    int node;
    int32_t correlation_id;
    int64_t sent_ms;
    json_t *member_ids; /* Of the group that it names, if any. Borrowed. */
    struct open_request *next;
};

struct actor {
    struct visit *visit;
    const char *name;
    struct link *links[MOST_NODES];
    int last_node;
    int32_t requests_sent;
    struct open_request *open_requests;
    struct actor *next;
};

struct visit *visit_new(const struct target *target, const char *prefix, struct buffer *transcript,
                        struct problem *problem)
{
    struct visit *visit = xmalloc(sizeof *visit);

    *visit = (struct visit){
        .target = target,
        .prefix = prefix,
        .transcript = transcript,
        .problem = problem,
        .topic_ids = json_object(),
        .coordinators = json_object(),
        .topics = json_object(),
        .groups = json_object(),
        .transactional_ids = json_object(),
    };
    return visit;
}

void visit_free(struct visit *visit)
{
    for (struct actor *actor = visit->actors; actor != NULL; actor = actor->next)
        actor_disconnect(actor);
    json_decref(visit->topic_ids);
    json_decref(visit->coordinators);
    json_decref(visit->last_answer);
    json_decref(visit->topics);
    json_decref(visit->groups);
    json_decref(visit->transactional_ids);
    arena_free(&visit->arena);
    free(visit);
}

struct actor *visit_actor(struct visit *visit, const char *name)
{
    struct actor *actor = visit->actors;

    while (actor != NULL && strcmp(actor->name, name) != 0)
        actor = actor->next;
    if (actor == NULL) {
        actor = arena_calloc(&visit->arena, 1, sizeof *actor);
        actor->visit = visit;
        actor->name = arena_copy(&visit->arena, bytes_of(name)).data;
        LL_PREPEND(visit->actors, actor);
    }
    return actor;
}

void actor_disconnect(struct actor *actor)
{
    for (int node = 0; node < MOST_NODES; node++) {
        link_close(actor->links[node]);
        actor->links[node] = NULL;
    }
    actor->open_requests = NULL;
}

bool actor_awaits_reply(const struct actor *actor)
{
    return actor->open_requests != NULL;
}

static void transcribe(const struct actor *actor, const char *arrow, const struct api_spec *api,
                       int version, const json_t *fields)
{
    struct buffer *transcript = actor->visit->transcript;

    if (transcript == NULL || strcmp(actor->name, OWN_ACTOR) == 0)
        return;
    buffer_printf(transcript, "  %s: %s%s@%d ", actor->name, arrow, api->name, version);
    value_print_fields(fields, transcript);
    buffer_printf(transcript, "\n");
}

bool actor_send_bytes(struct actor *actor, struct bytes bytes)
{
    const struct target *target = actor->visit->target;
    struct link **link = &actor->links[actor->last_node];

    if (*link == NULL)
        *link = access_connect(&target->access, &target->nodes[actor->last_node].address,
                               target->timeout_ms, actor->visit->problem);
    if (*link != NULL)
        link_send(*link, bytes);
    return *link != NULL;
}

/* Lends the list of member ids of the first of them. */
static json_t *note_groups(struct visit *visit, const json_t *names)
{
    json_t *member_ids = NULL;

    for (size_t i = json_array_size(names); i-- > 0;) {
        const char *name = json_string_value(json_array_get(names, i));
        if (json_object_get(visit->groups, name) == NULL)
            json_object_set_new(visit->groups, name, json_array());
        member_ids = json_object_get(visit->groups, name);
    }
    return member_ids;
}

static bool send_message(struct actor *actor, const struct actor_request *request, json_t *envelope,
                         json_t *message, const json_t *groups)
{
    struct visit *visit = actor->visit;
    struct request_header header = {request->api->key, (int16_t)request->version,
                                    ++actor->requests_sent, bytes_of(actor->name)};
    struct buffer frame = {0};

    transcribe(actor, "", request->api, request->version, message);
    bool sent = envelope_seal(envelope, request->api, &header, message, &frame, visit->problem) &&
                actor_send_bytes(actor, buffer_bytes(&frame));
    buffer_free(&frame);
    if (!sent || request->has_no_reply)
        return sent;
    struct open_request *open = arena_alloc(&visit->arena, sizeof *open);
    *open = (struct open_request){
        .api = request->api,
        .version = request->version,
        .node = actor->last_node,
        .correlation_id = header.correlation_id,
        .sent_ms = link_now_ms(),
        .member_ids = note_groups(visit, groups),
    };
    LL_APPEND(actor->open_requests, open);
    return true;
}

bool actor_send(struct actor *actor, const struct actor_request *request)
{
    struct visit *visit = actor->visit;
    const struct api_spec *api = request->api;
    json_t *fields = json_copy(request->fields);
    json_t *envelope = envelope_take(fields);
    struct shaper shaper = {
        .version = MIN(MAX(request->version, api->versions.first), api->versions.last),
        .topic_ids = visit->topic_ids,
        .groups = json_array(),
        .topics = visit->topics,
        .problem = visit->problem,
    };
    json_t *message = shape_message(&shaper, api->request, fields, request->defaults);
    struct route_query query = {api, message, shaper.groups, json_object_get(envelope, "node")};

    visit->has_altered_settings |= strstr(api->name, "AlterConfigs") != NULL;
    bool sent = message != NULL && route_request(visit, &query, &actor->last_node) &&
                send_message(actor, request, envelope, message, shaper.groups);
    json_decref(message);
    json_decref(shaper.groups);
    json_decref(envelope);
    json_decref(fields);
    return sent;
}

static bool read_reply(struct actor *actor, struct bytes frame, struct actor_reply *reply)
{
    struct visit *visit = actor->visit;
    struct open_request *open = actor->open_requests;

    if (open == NULL)
        return problem_set(visit->problem, "a reply came that no request asked for");
    actor->open_requests = open->next;
    *reply = (struct actor_reply){.api = open->api, .version = open->version};
    /* Bytes after a reply's end fail a scenario, but must not keep all the others from running. */
    bool is_strict = strcmp(actor->name, OWN_ACTOR) != 0;
    if (!envelope_open(frame, open->correlation_id, is_strict, reply, visit->problem))
        return false;

    struct shaper shaper = {.version = reply->version, .topic_ids = visit->topic_ids};
    shape_reply(&shaper, reply->api->response, reply->fields);
    json_object_set_new(reply->fields, "elapsed_ms", json_integer(link_now_ms() - open->sent_ms));
    json_array_append(open->member_ids, json_object_get(reply->fields, "member_id"));
    transcribe(actor, "-> ", reply->api, reply->version, reply->fields);
    return true;
}

enum arrival actor_receive(struct actor *actor, int timeout_ms, struct actor_reply *reply)
{
    const struct open_request *open = actor->open_requests;
    struct link *link = actor->links[open != NULL ? open->node : actor->last_node];
    struct problem *problem = actor->visit->problem;
    struct bytes frame;
    enum arrival arrival = link != NULL ? link_receive(link, timeout_ms, &frame) : ARRIVAL_CLOSED;

    *reply = (struct actor_reply){0};
    if (arrival == ARRIVAL_NOT_YET) {
        problem_set(problem, "no reply%s%s came within %d ms", open != NULL ? " to " : "",
                    open != NULL ? open->api->name : "", timeout_ms);
        return arrival;
    }
    if (arrival == ARRIVAL_DONE && read_reply(actor, frame, reply))
        return arrival;
    if (arrival == ARRIVAL_CLOSED)
        problem_set(problem, "%s",
                    link != NULL ? "the broker closed the connection"
                                 : "this client has no connection");
    else if (arrival == ARRIVAL_GARBLED)
        problem_set(problem, "what came back is not a Kafka frame");
    actor_disconnect(actor);
    return arrival == ARRIVAL_CLOSED ? arrival : ARRIVAL_GARBLED;
}

json_t *visit_ask(struct visit *visit, int node, const struct api_spec *api, json_t *fields)
{
    const struct target *target = visit->target;
    struct actor *actor = visit_actor(visit, OWN_ACTOR);
    struct actor_request request = {api, target_versions(target, api).last, json_object(), fields};
    struct actor_reply reply = {0};

    if (node != BEST_NODE)
        json_object_set_new(request.fields, "node", json_integer(target->nodes[node].id));
    if (!target_serves(target, api))
        problem_set(visit->problem, "the broker does not advertise %s", api->name);
    else if (actor_send(actor, &request) &&
             actor_receive(actor, target->timeout_ms, &reply) == ARRIVAL_NOT_YET)
        actor_disconnect(actor);
    json_decref(request.fields);
    json_decref(fields);
    json_decref(visit->last_answer);
    visit->last_answer = reply.fields;
    return reply.fields;
}

bool visit_may_retry(const struct visit *visit, int64_t started_ms)
{
    int64_t waited_ms = link_now_ms() - started_ms;

    if (waited_ms >= visit->target->timeout_ms)
        return false;
    uv_sleep(MIN(waited_ms + 1, PAUSE_BEFORE_RETRY_MS));
    return true;
}
