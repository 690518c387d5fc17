#include "broker/group/offsets/offsets.h"

struct committed_topic {
    struct bytes name;
    struct topic_offsets *of_groups;
    UT_hash_handle by_name;
};

struct offset_producer {
    int64_t id;
    struct pending_offsets *pending;
    UT_hash_handle by_id;
};

struct topic_offsets *offsets_find_topic(const struct group *group, struct bytes name)
{
    if (group == NULL)
        return NULL;
    struct offset_store *store = group->groups->offset_store;
    struct topic_offsets *topic = store->latest;

    if (topic == NULL || topic->group != group || !bytes_equal(topic->name, name))
        MAP_FIND(by_name, group->offsets, name, topic);
    return store->latest = topic;
}

const struct stored_offset *offsets_find(const struct topic_offsets *topic, int32_t partition)
{
    return topic != NULL ? offset_table_find(&topic->committed, partition) : NULL;
}

bool offsets_are_pending(const struct topic_offsets *topic, int32_t partition)
{
    const struct pending_offsets *pending;

    DL_FOREACH (topic != NULL ? topic->pending : NULL, pending) {
        if (offset_table_find(&pending->table, partition) != NULL)
            return true;
    }
    return false;
}

static struct committed_topic *find_committed_topic(const struct offset_store *store,
                                                    struct bytes name)
{
    struct committed_topic *topic;

    MAP_FIND(by_name, store->topics, name, topic);
    return topic;
}

static void index_topic(struct offset_store *store, struct topic_offsets *offsets,
                        struct bytes name)
{
    struct committed_topic *topic = find_committed_topic(store, name);

    if (topic == NULL) {
        topic = xcalloc(1, sizeof *topic);
        topic->name = bytes_dup(name);
        MAP_ADD(by_name, store->topics, topic->name, topic);
    }
    DL_APPEND(topic->of_groups, offsets);
    offsets->committed_topic = topic;
    offsets->name = topic->name;
}

static void unindex_topic(struct offset_store *store, struct topic_offsets *offsets)
{
    struct committed_topic *topic = offsets->committed_topic;

    DL_DELETE(topic->of_groups, offsets);
    if (topic->of_groups != NULL)
        return;
    HASH_DELETE(by_name, store->topics, topic);
    bytes_free(topic->name);
    free(topic);
}

static struct topic_offsets *require_topic(struct offset_store *store, struct bytes group_id,
                                           struct bytes name)
{
    bool is_same_group = store->latest != NULL && bytes_equal(store->latest->group->id, group_id);
    struct group *group =
        is_same_group ? store->latest->group : groups_require(store->groups, group_id);
    struct topic_offsets *topic = offsets_find_topic(group, name);

    if (topic != NULL)
        return topic;
    topic = xcalloc(1, sizeof *topic);
    index_topic(store, topic, name);
    topic->group = group;
    MAP_ADD(by_name, group->offsets, topic->name, topic);
    return store->latest = topic;
}

static struct offset_producer *find_producer(const struct offset_store *store, int64_t id)
{
    struct offset_producer *producer;
    HASH_FIND(by_id, store->producers, &id, sizeof id, producer);
    return producer;
}

static struct pending_offsets *require_pending(struct offset_store *store, int64_t producer_id,
                                               struct topic_offsets *topic)
{
    struct offset_producer *producer = find_producer(store, producer_id);
    struct pending_offsets *pending;

    if (producer == NULL) {
        producer = xcalloc(1, sizeof *producer);
        producer->id = producer_id;
        HASH_ADD(by_id, store->producers, id, sizeof producer->id, producer);
    }
    /* Either list can be long, but seldom both. */
    struct pending_offsets *of_topic = topic->pending;
    for (pending = producer->pending; pending != NULL && of_topic != NULL;
         pending = pending->next_of_producer, of_topic = of_topic->next) {
        if (pending->topic == topic)
            return pending;
        if (of_topic->producer == producer)
            return of_topic;
    }
    pending = xcalloc(1, sizeof *pending);
    pending->producer = producer;
    pending->topic = topic;
    DL_APPEND(topic->pending, pending);
    DL_APPEND2(producer->pending, pending, prev_of_producer, next_of_producer);
    return pending;
}

static void count_table(struct offset_store *store, const struct offset_table *table, int sign)
{
    store->count += sign * (int64_t)table->count;
    store->groups->metadata_bytes += sign * table->metadata_bytes;
}

static void free_pending(struct offset_store *store, struct pending_offsets *pending)
{
    struct offset_producer *producer = pending->producer;

    DL_DELETE(pending->topic->pending, pending);
    DL_DELETE2(producer->pending, pending, prev_of_producer, next_of_producer);
    count_table(store, &pending->table, -1);
    offset_table_free(&pending->table);
    free(pending);
    if (producer->pending == NULL) {
        HASH_DELETE(by_id, store->producers, producer);
        free(producer);
    }
}

static void free_topic(struct offset_store *store, struct topic_offsets *topic)
{
    struct pending_offsets *pending, *next;

    DL_FOREACH_SAFE (topic->pending, pending, next)
        free_pending(store, pending);
    count_table(store, &topic->committed, -1);
    offset_table_free(&topic->committed);
    HASH_DELETE(by_name, topic->group->offsets, topic);
    unindex_topic(store, topic);
    free(topic);
    store->latest = NULL;
}

static void set_offset(struct offset_store *store, struct offset_table *table, int32_t partition,
                       const struct offset_record *record)
{
    count_table(store, table, -1);
    offset_table_set(table, partition, record);
    count_table(store, table, 1);
    if (record != NULL)
        store->sequence = MAX(store->sequence, record->sequence);
}

static void free_topic_if_unused(struct offset_store *store, struct topic_offsets *topic)
{
    if (topic->committed.count == 0 && topic->pending == NULL)
        free_topic(store, topic);
}

static void apply_offset(void *owner, const void *raw_key, const void *value)
{
    const struct offset_key *key = raw_key;
    struct topic_offsets *topic = require_topic(owner, key->group, key->topic);

    set_offset(owner, &topic->committed, key->partition, value);
    GROUP_EMIT(topic->group, EVENT_GROUP_CHANGED);
    free_topic_if_unused(owner, topic);
}

static void apply_pending_offset(void *owner, const void *raw_key, const void *value)
{
    const struct pending_offset_key *key = raw_key;
    struct topic_offsets *topic = require_topic(owner, key->group, key->topic);
    struct pending_offsets *pending = require_pending(owner, key->producer_id, topic);

    set_offset(owner, &pending->table, key->partition, value);
    if (pending->table.count == 0)
        free_pending(owner, pending);
    free_topic_if_unused(owner, topic);
}

static const struct record_type offset_type = {
    FIRST_GROUP_RECORD,
    "offset",
    &offset_key_schema,
    &offset_record_schema,
    apply_offset,
    GROUP_ID,
    offsetof(struct offset_key, group),
};

static const struct record_type pending_offset_type = {
    FIRST_GROUP_RECORD + 1,
    "pending_offset",
    &pending_offset_key_schema,
    &offset_record_schema,
    apply_pending_offset,
    GROUP_ID,
    offsetof(struct pending_offset_key, group),
};

void offsets_stage(struct store *store, struct bytes group_id, int64_t producer_id,
                   struct bytes topic, int32_t partition, const struct offset_record *record)
{
    if (producer_id == NO_PRODUCER)
        store_stage(store, &offset_type, &(struct offset_key){group_id, topic, partition}, record);
    else
        store_stage(store, &pending_offset_type,
                    &(struct pending_offset_key){producer_id, group_id, topic, partition}, record);
}

static struct store *store_of(const struct topic_offsets *topic)
{
    return topic->group->groups->env->store;
}

/* Applying a removal can free the topic's own copy of its name. */
static struct bytes lasting_name(const struct topic_offsets *topic)
{
    return arena_copy(store_arena(store_of(topic)), topic->name);
}

void offsets_stage_removal(const struct topic_offsets *topic, int32_t partition)
{
    const struct pending_offsets *pending;

    if (topic == NULL)
        return;
    struct bytes name = lasting_name(topic);
    if (offsets_find(topic, partition) != NULL)
        offsets_stage(store_of(topic), topic->group->id, NO_PRODUCER, name, partition, NULL);
    DL_FOREACH (topic->pending, pending) {
        if (offset_table_find(&pending->table, partition) != NULL)
            offsets_stage(store_of(topic), topic->group->id, pending->producer->id, name, partition,
                          NULL);
    }
}

static void stage_table_removal(const struct topic_offsets *topic, int64_t producer_id,
                                const struct offset_table *table)
{
    struct bytes name = lasting_name(topic);

    FOR_EACH_OFFSET (stored, table)
        offsets_stage(store_of(topic), topic->group->id, producer_id, name, stored->partition,
                      NULL);
}

static void stage_whole_removal(const struct topic_offsets *topic)
{
    const struct pending_offsets *pending;

    stage_table_removal(topic, NO_PRODUCER, &topic->committed);
    DL_FOREACH (topic->pending, pending)
        stage_table_removal(topic, pending->producer->id, &pending->table);
}

void offsets_stage_group_removal(const struct group *group)
{
    FOR_EACH_TOPIC_OFFSETS (topic, group)
        stage_whole_removal(topic);
}

void offsets_stage_topic_removal(struct groups *groups, struct bytes name)
{
    const struct committed_topic *topic = find_committed_topic(groups->offset_store, name);
    const struct topic_offsets *offsets;

    DL_FOREACH (topic != NULL ? topic->of_groups : NULL, offsets)
        stage_whole_removal(offsets);
}

/* An offset that was committed after the pending one was sent stays. */
static void stage_promotion(const struct pending_offsets *pending)
{
    const struct topic_offsets *topic = pending->topic;

    FOR_EACH_OFFSET (stored, &pending->table) {
        const struct stored_offset *present = offsets_find(topic, stored->partition);
        const struct offset_record record = stored_offset_record(stored);
        if (present == NULL || present->sequence < stored->sequence)
            offsets_stage(store_of(topic), topic->group->id, NO_PRODUCER, topic->name,
                          stored->partition, &record);
    }
}

void offsets_stage_transaction_end(struct groups *groups, int64_t producer_id, bool commits)
{
    const struct offset_producer *producer = find_producer(groups->offset_store, producer_id);
    const struct pending_offsets *pending;

    if (producer == NULL)
        return;
    DL_FOREACH2 (producer->pending, pending, next_of_producer) {
        if (commits)
            stage_promotion(pending);
        stage_table_removal(pending->topic, producer_id, &pending->table);
    }
}

void offsets_forget_group(struct group *group)
{
    struct topic_offsets *topic, *next;

    HASH_ITER (by_name, group->offsets, topic, next)
        free_topic(group->groups->offset_store, topic);
}

struct offset_store *offset_store_new(struct groups *groups)
{
    struct offset_store *store = xcalloc(1, sizeof *store);

    store->groups = groups;
    store_register(groups->env->store, &offset_type, store);
    store_register(groups->env->store, &pending_offset_type, store);
    return store;
}
