#include "broker/api/sessions.h"

#include <assert.h>
#include <inttypes.h>

#include "broker/api/faults.h"
#include "broker/api/session_state.h"
#include "protocol/support/map.h"

struct tally {
    char *key;
    int64_t count;
    UT_hash_handle hh;
};

struct sessions *sessions_new(struct broker *broker)
{
    struct sessions *sessions = xcalloc(1, sizeof *sessions);

    sessions->broker = broker;
    return sessions;
}

void sessions_free(struct sessions *sessions)
{
    assert(sessions->all == NULL);
    buffer_free(&sessions->shared_input);
    output_free(sessions->shared_output);
    free(sessions->free_pending);
    free(sessions);
}

size_t sessions_count(const struct sessions *sessions)
{
    return sessions->count;
}

int64_t sessions_read_stopwatch(const struct sessions *sessions)
{
    const struct broker_host *host = &sessions->broker->host;

    return host->stopwatch_us != NULL ? host->stopwatch_us() : host->clock->real_ms * 1000;
}

static void leave_queue(struct session *session)
{
    if (session->queue != NULL)
        DL_DELETE2(*session->queue, session, queue_prev, queue_next);
    session->queue = NULL;
}

/* Takes the key. */
static struct tally *tally_up(struct sessions *sessions, char *key)
{
    struct tally *tally;

    HASH_FIND_STR(sessions->tallies, key, tally);
    if (tally == NULL) {
        tally = xcalloc(1, sizeof *tally);
        tally->key = key;
        HASH_ADD_KEYPTR(hh, sessions->tallies, key, strlen(key), tally);
    } else {
        free(key);
    }
    tally->count++;
    return tally;
}

static void tally_down(struct sessions *sessions, struct tally *tally)
{
    if (--tally->count > 0)
        return;
    HASH_DEL(sessions->tallies, tally);
    free(tally->key);
    free(tally);
}

static void limit(struct session *session, int64_t count, int64_t most, const char *setting)
{
    if (count > most)
        session_end(session, SESSION_DROPPED, "%s (%" PRId64 ") are open already", setting, most);
}

void sessions_add(struct session *session, const struct session_origin *origin)
{
    struct sessions *sessions = session->sessions;
    const struct settings *settings = sessions->broker->env.settings;
    const char *own =
        origin->listener_name == NULL
            ? NULL
            : settings_scoped_text(settings, origin->listener_name, SETTING_ID_max_connections);

    DL_APPEND(sessions->all, session);
    session->of_listener =
        tally_up(sessions, xasprintf("%d:%d", origin->node_id, origin->listener));
    session->of_address =
        tally_up(sessions, xasprintf("%d/%s", origin->node_id, origin->remote_address));
    limit(session, (int64_t)++sessions->count, settings->max_connections, "max.connections");
    limit(session, session->of_address->count, settings->max_connections_per_ip,
          "max.connections.per.ip");
    if (own != NULL)
        limit(session, session->of_listener->count, strtol(own, NULL, 10),
              "the listener's max.connections");
}

void sessions_remove(struct session *session)
{
    struct sessions *sessions = session->sessions;

    leave_queue(session);
    DL_DELETE(sessions->all, session);
    sessions->count--;
    tally_down(sessions, session->of_listener);
    tally_down(sessions, session->of_address);
}

static void join_queue(struct session *session, struct session **queue)
{
    if (session->queue == queue)
        return;
    leave_queue(session);
    DL_APPEND2(*queue, session, queue_prev, queue_next);
    session->queue = queue;
}

void session_make_ready(struct session *session)
{
    join_queue(session, &session->sessions->ready);
}

void session_await_journal(struct session *session, uint64_t position)
{
    struct sessions *sessions = session->sessions;

    if (session->queue == &sessions->ready)
        return;
    if (sessions->awaiting_journal == NULL || position < sessions->lowest_awaited_position)
        sessions->lowest_awaited_position = position;
    join_queue(session, &sessions->awaiting_journal);
}

bool sessions_resume(struct sessions *sessions)
{
    if (sessions->awaiting_journal != NULL &&
        store_is_durable(sessions->broker->env.store, sessions->lowest_awaited_position))
        while (sessions->awaiting_journal != NULL)
            session_make_ready(sessions->awaiting_journal);

    bool resumed = sessions->ready != NULL;
    while (sessions->ready != NULL) {
        struct session *session = sessions->ready;
        leave_queue(session);
        session_run(session);
        session->notify(session->owner);
    }
    return resumed;
}

static void drop_largest(struct sessions *sessions)
{
    struct session *largest = sessions->all;
    struct session *session;

    DL_FOREACH (sessions->all, session)
        if (session->counted_size > largest->counted_size)
            largest = session;
    session_end(largest, SESSION_DROPPED,
                "all connections together hold more than connections.max.buffered.bytes, "
                "and this one holds the most, %zu bytes",
                largest->counted_size);
    sessions->buffered_size -= largest->counted_size;
    largest->counted_size = 0;
}

void session_count_buffers(struct session *session)
{
    struct sessions *sessions = session->sessions;
    size_t limit = (size_t)sessions->broker->env.settings->connections_max_buffered_bytes;
    size_t output_bytes = session->output != NULL ? session->output->bytes.size : 0;
    size_t size = session->phase == SESSION_DROPPED
                      ? 0
                      : session->input.size + output_bytes + session->pending_size;

    sessions->buffered_size += size - session->counted_size;
    session->counted_size = size;
    while (sessions->buffered_size > limit)
        drop_largest(sessions);
}

static void end_sessions(struct sessions *sessions, int32_t node_id, enum session_phase phase)
{
    struct session *session;

    DL_FOREACH (sessions->all, session)
        if (node_id == EVERY_NODE || session->endpoint.node_id == node_id)
            session_end(session, phase, NULL);
}

void sessions_drop(struct sessions *sessions, int32_t node_id)
{
    end_sessions(sessions, node_id, SESSION_DROPPED);
}

void sessions_wind_down(struct sessions *sessions, int32_t node_id)
{
    end_sessions(sessions, node_id, SESSION_CLOSING);
}

void sessions_review_silence(struct sessions *sessions)
{
    struct faults *faults = sessions->broker->faults;
    struct session *session;

    DL_FOREACH (sessions->all, session) {
        if (!session->peer->silenced) {
            int64_t rule =
                faults_match_connection(faults, session->client_id, session->endpoint.node_id);
            if (rule != NO_FAULT_RULE)
                session_silence(session, rule);
        } else if (faults_find(faults, session->silencing_rule) == NULL) {
            /* It has missed replies, so only a new connection can be in step again. */
            session_end(session, SESSION_DROPPED, NULL);
        }
    }
}
