/* Which partitions a fetch is about: those of its request, or those of its session. */
#include <stdlib.h>

#include "broker/api/faults.h"
#include "broker/api/records/fetch.h"

constexpr int NO_SESSION_EPOCH = -1;
constexpr int NEW_SESSION_EPOCH = 0;
constexpr int EVICTABLE_AFTER_MS = 120000;
constexpr int NAME_ROOM = 252; /* More than any topic needs. */

struct slot_key {
    int32_t partition;
    char topic[NAME_ROOM]; /* A name, or the bytes of an id. */
};

struct session_slot {
    struct fetch_slot slot;
    UT_hash_handle by_key;
    char key[];
};

static void activate(struct fetch_slot *slot)
{
    struct fetch_set *set = slot->set;
    if (slot->is_active)
        return;
    slot->is_active = true;
    set->idle_count--;
    set->is_out_of_turn |= set->active != NULL && set->active->prev->turn > slot->turn;
    DL_APPEND(set->active, slot);
}

static void notice_change(struct partition_watcher *watcher)
{
    struct fetch_slot *slot = CONTAINER_OF(watcher, struct fetch_slot, watcher);
    activate(slot);
    if (slot->set->parked != NULL)
        fetch_wake(slot->set->parked);
}

static void add_slot(struct fetch_set *set, struct fetch_slot *slot, struct bytes topic,
                     struct uuid topic_id)
{
    *slot = (struct fetch_slot){.set = set,
                                .topic = topic,
                                .topic_id = topic_id,
                                .is_active = true,
                                .turn = set->turns++,
                                .told_high_watermark = -1,
                                .told_log_start_offset = -1,
                                .watcher.changed = notice_change};
    DL_APPEND(set->active, slot);
}

static int compare_turns(const struct fetch_slot *a, const struct fetch_slot *b)
{
    return a->turn < b->turn ? -1 : 1;
}

void fetch_set_sort(struct fetch_set *set)
{
    if (set->is_out_of_turn)
        DL_SORT(set->active, compare_turns);
    set->is_out_of_turn = false;
}

void fetch_set_rest(struct fetch_set *set)
{
    struct fetch_slot *slot, *next;
    DL_FOREACH_SAFE (set->active, slot, next) {
        if (set->id == 0 || !slot->reading.is_caught_up) {
            partition_unwatch(&slot->watcher);
            continue;
        }
        partition_watch(slot->reading.partition, &slot->watcher);
        DL_DELETE(set->active, slot);
        slot->is_active = false;
        set->idle_count++;
    }
}

static struct fetch_set *set_of_request(struct arena *arena, const struct fetch_request *request)
{
    struct fetch_set *set = arena_calloc(arena, 1, sizeof *set);
    FOR_EACH (topic, request->topics) {
        struct bytes name = arena_copy(arena, topic->topic);
        FOR_EACH (wanted, topic->partitions) {
            struct fetch_slot *slot = arena_alloc(arena, sizeof *slot);
            add_slot(set, slot, name, topic->topic_id);
            slot->wanted = *wanted;
        }
    }
    return set;
}

/* Null for a name that no topic can have. */
static struct bytes key_of(const struct fetch_set *session, struct bytes name,
                           const struct uuid *topic_id, int32_t partition, struct slot_key *space)
{
    struct bytes topic =
        session->uses_topic_ids ? (struct bytes){(const char *)topic_id, sizeof *topic_id} : name;
    if (topic.size > sizeof space->topic)
        return NULL_BYTES;
    space->partition = partition;
    memcpy(space->topic, topic.data, topic.size);
    return (struct bytes){(const char *)space, sizeof partition + topic.size};
}

static void remove_slot(struct fetches *fetches, struct session_slot *entry)
{
    struct fetch_set *session = entry->slot.set;
    partition_unwatch(&entry->slot.watcher);
    activate(&entry->slot);
    DL_DELETE(session->active, &entry->slot);
    HASH_DELETE(by_key, session->slots, entry);
    fetches->session_partitions--;
    free(entry);
}

void fetch_session_end(struct fetches *fetches, struct fetch_set *session)
{
    if (session->parked != NULL)
        fetch_finish(session->parked);
    while (session->slots != NULL)
        remove_slot(fetches, session->slots);
    HASH_DELETE(by_id, fetches->sessions, session);
    DL_DELETE(fetches->sessions_lru, session);
    free(session);
}

/* Returns false if the session cannot hold it. */
static bool update_slot(struct fetches *fetches, struct fetch_set *session,
                        const struct fetch_request_topic *topic,
                        const struct fetch_request_partition *wanted)
{
    struct slot_key space;
    struct bytes key = key_of(session, topic->topic, &topic->topic_id, wanted->partition, &space);
    struct session_slot *entry;
    MAP_FIND(by_key, session->slots, key, entry);
    if (entry == NULL) {
        int64_t limit = fetches->cluster->env->settings->fetch_sessions_max_partitions;
        if (bytes_is_null(key) || fetches->session_partitions >= limit)
            return false;
        entry = xmalloc(sizeof *entry + key.size);
        key.data = memcpy(entry->key, key.data, key.size);
        struct bytes name = {entry->key + offsetof(struct slot_key, topic), topic->topic.size};
        add_slot(session, &entry->slot, name, topic->topic_id);
        MAP_ADD(by_key, session->slots, key, entry);
        fetches->session_partitions++;
    }
    entry->slot.wanted = *wanted;
    activate(&entry->slot);
    return true;
}

static void forget_slots(struct fetches *fetches, struct fetch_set *session,
                         const struct fetch_request *request)
{
    FOR_EACH (topic, request->forgotten_topics_data) {
        FOR_EACH (partition, topic->partitions) {
            struct slot_key space;
            struct bytes key = key_of(session, topic->topic, &topic->topic_id, *partition, &space);
            struct session_slot *entry;
            MAP_FIND(by_key, session->slots, key, entry);
            if (entry != NULL)
                remove_slot(fetches, entry);
        }
    }
}

/* Ends a session that cannot hold the request's partitions, and returns false. */
static bool advance_session(struct fetches *fetches, struct fetch_set *session,
                            const struct fetch_request *request)
{
    FOR_EACH (topic, request->topics) {
        FOR_EACH (wanted, topic->partitions) {
            if (!update_slot(fetches, session, topic, wanted)) {
                fetch_session_end(fetches, session);
                return false;
            }
        }
    }
    session->epoch = session->epoch == INT32_MAX ? 1 : session->epoch + 1;
    session->used_ms = fetches->cluster->env->clock->real_ms;
    DL_DELETE(fetches->sessions_lru, session);
    DL_APPEND(fetches->sessions_lru, session);
    return true;
}

static struct fetch_set *find_session(const struct fetches *fetches, int32_t id)
{
    struct fetch_set *session;
    HASH_FIND(by_id, fetches->sessions, &id, sizeof id, session);
    return session;
}

static bool make_room(struct fetches *fetches)
{
    const struct settings *settings = fetches->cluster->env->settings;
    int64_t count = HASH_CNT(by_id, fetches->sessions);
    if (count < settings->max_incremental_fetch_session_cache_slots &&
        fetches->session_partitions < settings->fetch_sessions_max_partitions / 2)
        return true;
    struct fetch_set *oldest = fetches->sessions_lru;
    if (oldest != NULL &&
        fetches->cluster->env->clock->real_ms - oldest->used_ms > EVICTABLE_AFTER_MS) {
        fetch_session_end(fetches, oldest);
        return true;
    }
    return count < settings->max_incremental_fetch_session_cache_slots;
}

/* NULL declines, and the client goes on with full requests. */
static struct fetch_set *open_session(struct fetch *fetch, const struct fetch_request *request)
{
    struct fetches *fetches = fetch->fetches;
    if (!make_room(fetches))
        return NULL;
    struct fetch_set *session = xcalloc(1, sizeof *session);
    do
        session->id = 1 + (int32_t)random_below(fetches->cluster->env->random, INT32_MAX);
    while (find_session(fetches, session->id) != NULL);
    session->node_id = fetch->node_id;
    session->uses_topic_ids = fetch->call->exchange.version >= FETCH_VERSION_WITH_TOPIC_IDS;
    HASH_ADD(by_id, fetches->sessions, id, sizeof session->id, session);
    DL_APPEND(fetches->sessions_lru, session);
    return advance_session(fetches, session, request) ? session : NULL;
}

static enum kafka_error continue_session(struct fetch *fetch, struct fetch_set *session,
                                         const struct fetch_request *request)
{
    if (session == NULL)
        return KAFKA_FETCH_SESSION_ID_NOT_FOUND;
    if (session->epoch != request->session_epoch)
        return KAFKA_INVALID_FETCH_SESSION_EPOCH;
    if (session->uses_topic_ids != (fetch->call->exchange.version >= FETCH_VERSION_WITH_TOPIC_IDS))
        return KAFKA_FETCH_SESSION_TOPIC_ID_ERROR;
    if (session->parked != NULL)
        fetch_finish(session->parked);
    if (!advance_session(fetch->fetches, session, request))
        return KAFKA_FETCH_SESSION_ID_NOT_FOUND;
    forget_slots(fetch->fetches, session, request);

    fetch->is_incremental = session->slots != NULL;
    if (fetch->is_incremental)
        fetch->set = session;
    else
        fetch_session_end(fetch->fetches, session);
    return KAFKA_NONE;
}

enum kafka_error fetch_choose_set(struct fetch *fetch, const struct fetch_request *request)
{
    struct fetch_set *session = find_session(fetch->fetches, request->session_id);
    if (session != NULL && session->node_id != fetch->node_id)
        session = NULL;
    bool allows_session = !faults_forbid_fetch_sessions(fetch->call->broker->faults, fetch->call);
    if (session != NULL && !allows_session) {
        fetch_session_end(fetch->fetches, session);
        session = NULL;
    }

    enum kafka_error error = KAFKA_NONE;
    if (request->session_epoch != NEW_SESSION_EPOCH && request->session_epoch != NO_SESSION_EPOCH)
        error = continue_session(fetch, session, request);
    else if (session != NULL)
        fetch_session_end(fetch->fetches, session);
    if (request->session_epoch == NEW_SESSION_EPOCH && allows_session)
        fetch->set = open_session(fetch, request);
    if (fetch->set == NULL && error == KAFKA_NONE)
        fetch->set = set_of_request(fetch->call->exchange.arena, request);
    return error;
}
