/* Fetch: answered at once, or parked until there is enough to read or its time is up. */
#include "broker/api/records/fetch.h"

#include <stdlib.h>

#include "broker/group/lag.h"

static void move_to(struct fetch *fetch, struct fetch **list)
{
    if (fetch->list != NULL)
        DL_DELETE(*fetch->list, fetch);
    fetch->list = list;
    if (list != NULL)
        DL_APPEND(*list, fetch);
}

static void answer_parked(struct fetch *fetch)
{
    move_to(fetch, NULL);
    timer_stop(fetch->fetches->cluster->env->clock, &fetch->deadline);
    fetch->set->parked = NULL;
    fetch_reply(fetch);
    exchange_finish(&fetch->call->exchange);
}

void fetch_finish(struct fetch *fetch)
{
    fetch_read(fetch);
    answer_parked(fetch);
}

void fetch_wake(struct fetch *fetch)
{
    move_to(fetch, &fetch->fetches->woken);
}

static void reach_deadline(struct timer *timer)
{
    fetch_finish(CONTAINER_OF(timer, struct fetch, deadline));
}

static void hurry(struct exchange *exchange)
{
    fetch_finish(exchange->holder);
}

static void park(struct fetch *fetch)
{
    fetch_wait(fetch);
    move_to(fetch, &fetch->fetches->parked);
    fetch->set->parked = fetch;
}

static void note_positions(const struct fetch *fetch)
{
    struct lag_tracker *tracker = fetch->call->broker->lag_tracker;
    const struct fetch_slot *slot;

    DL_FOREACH (tracker->seeks != NULL ? fetch->set->active : NULL, slot) {
        if (slot->reading.error == KAFKA_NONE)
            lag_note_fetch(tracker, &fetch->call->exchange, slot->reading.partition,
                           slot->wanted.fetch_offset);
    }
}

enum reply handle_fetch(struct call *call, const struct fetch_request *request,
                        struct fetch_response *response)
{
    if (request->isolation_level < 0 || request->isolation_level > 1) {
        refuse_fetch(call, request, response, KAFKA_UNKNOWN_SERVER_ERROR);
        return REPLY_NOW;
    }
    const struct env *env = &call->broker->env;
    int32_t max_bytes = MIN(request->max_bytes, env->settings->fetch_max_bytes);
    struct fetch *fetch = arena_alloc(call->exchange.arena, sizeof *fetch);
    *fetch = (struct fetch){
        .call = call,
        .fetches = call->broker->fetches,
        .hints = leader_hints_new(call),
        .node_id = call->endpoint->node_id,
        .min_bytes = MIN(request->min_bytes, max_bytes),
        .max_bytes = MAX(max_bytes, 0),
        .reads_committed = request->isolation_level == 1,
        .is_from_replica = request->replica_id >= 0 || request->replica_state.replica_id >= 0,
        .deadline.fire = reach_deadline,
    };
    response->error_code = fetch_choose_set(fetch, request);
    if (response->error_code != KAFKA_NONE)
        return REPLY_NOW;
    bool has_enough = fetch_read(fetch);
    note_positions(fetch);
    if (has_enough || request->max_wait_ms <= 0) {
        fetch_reply(fetch);
        return REPLY_NOW;
    }
    park(fetch);
    timer_start(env->clock, &fetch->deadline, REAL_TIME, request->max_wait_ms);
    call->exchange.holder = fetch;
    call->exchange.hurry = hurry;
    return REPLY_PARKED;
}

static void end_sessions_of_node(struct cluster_listener *listener, int32_t node_id,
                                 enum node_event event)
{
    struct fetches *fetches = CONTAINER_OF(listener, struct fetches, listener);
    struct fetch_set *session, *next;
    DL_FOREACH_SAFE (fetches->sessions_lru, session, next)
        if (session->node_id == node_id)
            fetch_session_end(fetches, session);
}

struct fetches *fetches_new(struct cluster *cluster)
{
    struct fetches *fetches = xcalloc(1, sizeof *fetches);
    fetches->cluster = cluster;
    fetches->listener.node_changed = end_sessions_of_node;
    cluster_listen(cluster, &fetches->listener);
    return fetches;
}

bool fetches_flush(struct fetches *fetches)
{
    bool answered = false;
    while (fetches->woken != NULL) {
        struct fetch *fetch = fetches->woken;
        if (fetch_read(fetch)) {
            answer_parked(fetch);
            answered = true;
        } else {
            park(fetch);
        }
    }
    return answered;
}

void fetches_free(struct fetches *fetches)
{
    if (fetches == NULL)
        return;
    while (fetches->parked != NULL || fetches->woken != NULL)
        fetch_finish(fetches->parked != NULL ? fetches->parked : fetches->woken);
    while (fetches->sessions_lru != NULL)
        fetch_session_end(fetches, fetches->sessions_lru);
    cluster_unlisten(fetches->cluster, &fetches->listener);
    free(fetches);
}
