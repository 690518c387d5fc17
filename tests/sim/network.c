/* Connections between actors and the broker, which delay, split, lose and drop. */
#include <stdlib.h>

#include "protocol/codec/frame.h"
#include "protocol/support/byte_order.h"
#include "tests/sim/actor.h"

struct link {
    struct sim *sim;
    struct actor *actor;     /* NULL once it has given up on the link. */
    struct session *session; /* NULL once closed. */
    int32_t node_id;
    struct buffer unsent;
    struct link *next;
};

static void detach(struct link *link)
{
    if (link->actor != NULL) {
        link->actor->link = NULL;
        link->actor->api = NULL;
    }
    link->actor = NULL;
}

static void close_link(struct link *link)
{
    struct session *session = link->session;

    detach(link);
    link->session = NULL;
    if (session != NULL)
        session_close(session);
}

static void hear_reply(struct actor *actor, struct bytes frame)
{
    struct sim *sim = actor->sim;
    struct decoder decoder = {
        .input = {frame.data + FRAME_PREFIX_SIZE, frame.size - FRAME_PREFIX_SIZE},
        .arena = &sim->arena,
        .element_limit = INT32_MAX};
    int32_t correlation_id;

    if (actor->api == NULL)
        sim_fail(sim, "answered twice: %s got a reply that it was not owed", actor->name);
    const void *response =
        frame_decode_response(&decoder, actor->api, actor->version, &correlation_id);
    if (response == NULL || decoder.input.size > 0 || correlation_id != actor->correlation_id)
        sim_fail(sim, "answered twice: %s got more or less than one %s reply", actor->name,
                 actor->api->name);
    sim_trace_message(sim, actor->name, "hears", actor->api->response, actor->version, response);
    sim->tallies->replies++;
    actor->api = NULL;
    actor->hear(actor, response);
}

static void carry_output(void *owner)
{
    struct link *link = owner;
    struct sim *sim = link->sim;
    size_t size = output_size(session_output(link->session));

    if (machine_has_died(sim) || session_is_over(link->session) ||
        (size > 0 && (link->actor == NULL || sim_mishap(sim, 60)))) {
        close_link(link);
        return;
    }
    if (size == 0)
        return;
    char *frame = arena_alloc(&sim->arena, size);
    if (output_copy(session_output(link->session), frame, size) != (ssize_t)size)
        sim_fail(sim, "a reply to %s cannot be read", link->actor->name);
    hear_reply(link->actor, (struct bytes){frame, size});
    session_sent(link->session, size);
    carry_output(link);
}

static void deliver(struct link *link)
{
    size_t size;

    if (!session_wants_input(link->session))
        return;
    char *space = session_input_space(link->session, &size);
    size = MIN(size, link->unsent.size);
    if (sim_mishap(link->sim, 20))
        size = 1 + (size_t)sim_below(link->sim, (int64_t)size);
    memcpy(space, link->unsent.data, size);
    buffer_drop_front(&link->unsent, size);
    session_received(link->session, size);
    carry_output(link);
}

static void connect_to(struct actor *actor, int32_t node_id)
{
    struct link *link = xcalloc(1, sizeof *link);
    const struct session_origin origin = {
        .node_id = node_id,
        .local_address = "127.0.0.1",
        .remote_address = "127.0.0.1",
        .notify = carry_output,
        .owner = link,
    };

    *link = (struct link){.sim = actor->sim, .actor = actor, .node_id = node_id};
    link->session = session_open(actor->sim->broker, &origin);
    LL_PREPEND(actor->sim->links, link);
    actor->link = link;
}

void actor_ask(struct actor *actor, int32_t node_id, const struct api_spec *api, int version,
               const void *request, reply_handler *hear)
{
    struct sim *sim = actor->sim;
    struct request_header header = {api->key, (int16_t)version, ++actor->correlation_id,
                                    bytes_of(actor->name)};

    if (actor->link != NULL && actor->link->node_id != node_id)
        close_link(actor->link);
    if (!cluster_node_is_up(sim->broker->cluster, node_id)) {
        actor_rest(actor, 100);
        return;
    }
    if (actor->link == NULL)
        connect_to(actor, node_id);
    sim_trace_message(sim, actor->name, api->name, api->request, version, request);
    frame_encode_request(api, &header, request, &actor->link->unsent);
    actor->api = api;
    actor->version = (int16_t)version;
    actor->hear = hear;
    actor->sent_ms = sim->clock.real_ms;
    actor->sent_state_ms = sim->clock.now_ms;
    actor->sent_phase = sim->phase;
}

void actor_rest(struct actor *actor, int64_t ms)
{
    actor->wake_ms = actor->sim->clock.real_ms + ms;
}

static void give_up(struct actor *actor)
{
    sim_trace(actor->sim, "%s gives up", actor->name);
    if (actor->leaves_strays && actor->link->unsent.size > 0)
        detach(actor->link);
    else
        close_link(actor->link);
}

bool actor_step(struct actor *actor)
{
    struct sim *sim = actor->sim;

    if (actor->api == NULL) {
        if (sim_mishap(sim, 300))
            actor_rest(actor, sim_below(sim, 3 * SESSION_MS));
        if (actor->wake_ms > sim->clock.real_ms)
            return false;
        actor->role->act(actor);
        if (actor->api == NULL || sim_mishap(sim, 3))
            return true;
    }
    if (sim_mishap(sim, actor->link->unsent.size > 0 ? 40 : 100)) {
        give_up(actor);
    } else if (actor->link->unsent.size > 0) {
        deliver(actor->link);
    } else {
        if (sim->clock.real_ms - MAX(actor->sent_ms, sim->calm_since_ms) > LONGEST_WAIT_MS &&
            sim->phase != PHASE_FAULTS)
            sim_fail(sim, "never answered: %s of %s", actor->api->name, actor->name);
        return false;
    }
    return true;
}

static int32_t perhaps_stale(struct sim *sim, int32_t node_id)
{
    return sim_mishap(sim, 30) ? 1 + (int32_t)sim_below(sim, sim->settings.nodes) : node_id;
}

int32_t actor_leader(struct actor *actor, int32_t partition)
{
    return perhaps_stale(actor->sim, machine_partition(actor->sim, partition)->leader);
}

int32_t actor_coordinator(struct actor *actor, enum coordinator_kind kind, struct bytes id)
{
    return perhaps_stale(actor->sim,
                         cluster_find_coordinator(actor->sim->broker->cluster, kind, id));
}

bool actor_retries(struct actor *actor, int16_t error)
{
    static const int16_t retriable[] = {
        KAFKA_NOT_LEADER_OR_FOLLOWER,    KAFKA_REQUEST_TIMED_OUT,
        KAFKA_NOT_ENOUGH_REPLICAS,       KAFKA_NOT_ENOUGH_REPLICAS_AFTER_APPEND,
        KAFKA_KAFKA_STORAGE_ERROR,       KAFKA_NOT_COORDINATOR,
        KAFKA_COORDINATOR_NOT_AVAILABLE, KAFKA_COORDINATOR_LOAD_IN_PROGRESS,
        KAFKA_CONCURRENT_TRANSACTIONS,   KAFKA_UNSTABLE_OFFSET_COMMIT,
        KAFKA_OFFSET_NOT_AVAILABLE,
    };

    for (size_t i = 0; i < COUNT_OF(retriable); i++) {
        if (error == retriable[i]) {
            actor_rest(actor, 50);
            return true;
        }
    }
    return false;
}

void actor_fail(const struct actor *actor, int16_t error)
{
    sim_fail(actor->sim, "unexpected: %s got %s", actor->name, kafka_error_name(error));
}

void links_deliver_strays(struct sim *sim)
{
    struct link *link;

    LL_FOREACH (sim->links, link) {
        while (link->actor == NULL && link->session != NULL && link->unsent.size > 0 &&
               session_wants_input(link->session))
            deliver(link);
    }
}

void links_close_all(struct sim *sim)
{
    struct link *link;

    LL_FOREACH (sim->links, link)
        close_link(link);
    links_sweep(sim);
}

void links_sweep(struct sim *sim)
{
    for (struct link **at = &sim->links, *link; (link = *at) != NULL;) {
        if (link->session != NULL) {
            at = &link->next;
            continue;
        }
        *at = link->next;
        buffer_free(&link->unsent);
        free(link);
    }
}
