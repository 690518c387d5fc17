#include "broker/group/lag.h"

#include <assert.h>

#include "broker/cluster/unread.h"
#include "broker/group/offsets/offsets.h"

enum {
    SEEK_MS = 10000,
    MOST_SEEKS = 100000,
    LONGEST_HASHED_ID = 256, /* It is hashed for each partition of a request. */
    /* Telling records from markers reads the log. Past this many long backlogs, offsets will do. */
    LONG_BACKLOG = 1000,
    MOST_BACKLOGS_READ = 16,
};

/* A topic that the group's members were given, and have not been seen to give up for another. */
struct read_topic {
    struct uuid id;
    bool is_newly_assigned; /* Since the group last settled. */
    bool is_abandoned;      /* The group became empty. Its next members choose their own starts. */
    int32_t start_count;
    int64_t *starts; /* By partition; 0 where none is known. */
    struct seek *seeks;
    UT_hash_handle by_id;
};

/* One client's search for where to start a partition. */
struct seek {
    struct seek_key {
        struct uuid topic_id;
        int32_t index;
        uint32_t client;
    } key;
    struct read_topic *topic;
    int64_t asked_ms; /* Real time. */
    bool is_ambiguous;
    bool has_start;
    struct peer *lister;
    int64_t listed_offset;
    int64_t lowest_listed;
    UT_hash_handle by_key;
    struct seek *prev, *next; /* Of the topic. */
};

static struct read_topic *find_read_topic(const struct group *group, const struct topic *topic)
{
    struct read_topic *read;
    HASH_FIND(by_id, group->read_topics, &topic->id, sizeof topic->id, read);
    return read;
}

static void free_seek(struct lag_tracker *tracker, struct seek *seek)
{
    HASH_DELETE(by_key, tracker->seeks, seek);
    DL_DELETE(seek->topic->seeks, seek);
    peer_hold(&seek->lister, NULL);
    free(seek);
}

static struct seek_key key_of(const struct exchange *exchange, const struct partition *partition)
{
    struct bytes client = exchange->client_id.size > 0 ? exchange->client_id : BYTES("");

    client.size = MIN(client.size, LONGEST_HASHED_ID);
    return (struct seek_key){partition->topic->id, partition->index,
                             (uint32_t)bytes_java_hash(client) * 31 +
                                 (uint32_t)bytes_java_hash(exchange->peer->host)};
}

static struct seek *find_seek(struct lag_tracker *tracker, struct seek_key key)
{
    struct seek *seek;

    while ((seek = tracker->seeks) != NULL && (tracker->clock->real_ms - seek->asked_ms > SEEK_MS ||
                                               HASH_CNT(by_key, seek) > MOST_SEEKS))
        free_seek(tracker, seek);
    HASH_FIND(by_key, tracker->seeks, &key, sizeof key, seek);
    return seek;
}

void lag_note_missing_offset(struct lag_tracker *tracker, const struct group *group,
                             const struct exchange *exchange, struct bytes topic_name,
                             int32_t index)
{
    const struct partition *partition =
        group->members != NULL ? cluster_find_partition(group->groups->cluster, topic_name, index)
                               : NULL;
    struct read_topic *topic = partition != NULL ? find_read_topic(group, partition->topic) : NULL;

    if (topic == NULL)
        return;
    const struct seek_key key = key_of(exchange, partition);
    struct seek *seek = find_seek(tracker, key);
    bool is_ambiguous =
        seek != NULL && !seek->has_start && (seek->is_ambiguous || seek->topic != topic);

    if (seek != NULL)
        free_seek(tracker, seek);
    seek = xmalloc(sizeof *seek);
    *seek = (struct seek){key, topic, tracker->clock->real_ms, is_ambiguous,
                          .lowest_listed = INT64_MAX};
    HASH_ADD(by_key, tracker->seeks, key, sizeof key, seek);
    DL_APPEND(topic->seeks, seek);
}

void lag_note_listed_offset(struct lag_tracker *tracker, const struct exchange *exchange,
                            const struct partition *partition, int64_t offset)
{
    struct seek *seek = find_seek(tracker, key_of(exchange, partition));

    if (seek == NULL || seek->is_ambiguous)
        return;
    peer_hold(&seek->lister, exchange->peer);
    seek->listed_offset = offset;
    seek->lowest_listed = MIN(seek->lowest_listed, offset);
}

void lag_note_fetch(struct lag_tracker *tracker, const struct exchange *exchange,
                    const struct partition *partition, int64_t offset)
{
    struct seek *seek = find_seek(tracker, key_of(exchange, partition));

    if (seek == NULL)
        return;
    bool follows_listing =
        seek->lister != NULL && (seek->lister == exchange->peer || offset == seek->listed_offset);
    if (!follows_listing && offset != seek->lowest_listed)
        return;
    struct read_topic *topic = seek->topic;
    int32_t count = partition->topic->partition_count;
    if (topic->start_count < count) {
        topic->starts = xrealloc(topic->starts, count * sizeof *topic->starts);
        memset(topic->starts + topic->start_count, 0,
               (count - topic->start_count) * sizeof *topic->starts);
        topic->start_count = count;
    }
    /* If a namesake outside the group sought too, the earlier start is the safer. */
    int64_t *start = &topic->starts[partition->index];
    *start = seek->has_start ? MIN(*start, offset) : offset;
    seek->has_start = true;
    peer_hold(&seek->lister, NULL);
}

static void note_assignment(struct group *group, struct partition_array partitions)
{
    const struct topic *topic = NULL;

    FOR_EACH (partition, partitions) {
        if ((*partition)->topic == topic)
            continue;
        topic = (*partition)->topic;
        struct read_topic *read = find_read_topic(group, topic);
        if (read == NULL) {
            read = xcalloc(1, sizeof *read);
            read->id = topic->id;
            HASH_ADD(by_id, group->read_topics, id, sizeof read->id, read);
        }
        if (read->is_abandoned)
            read->start_count = 0;
        read->is_abandoned = false;
        read->is_newly_assigned = true;
    }
}

/* A group whose last member has gone keeps its topics, so that its lag does not fall. */
static void forget_topics(struct lag_tracker *tracker, struct group *group, bool forgets_all)
{
    struct read_topic *read, *next;

    HASH_ITER (by_id, group->read_topics, read, next) {
        const struct topic *topic = cluster_find_topic_by_id(group->groups->cluster, read->id);
        bool stays = !forgets_all && topic != NULL &&
                     (read->is_newly_assigned || group->members == NULL ||
                      group->type->subscribes_to(group, topic->name));
        read->is_newly_assigned = false;
        read->is_abandoned |= group->members == NULL;
        if (stays)
            continue;
        while (read->seeks != NULL)
            free_seek(tracker, read->seeks);
        assert((read == group->read_topics) == (read->by_id.prev == NULL)); /* For the analyser. */
        HASH_DELETE(by_id, group->read_topics, read);
        free(read->starts);
        free(read);
    }
}

static void hear(struct group_listener *listener, const struct group_event *event)
{
    if (event->kind == EVENT_MEMBER_ASSIGNED)
        note_assignment(event->group, event->partitions);
    else
        forget_topics(CONTAINER_OF(listener, struct lag_tracker, listener), event->group,
                      event->kind == EVENT_GROUP_FREED);
}

struct lag_tracker *lag_tracker_new(struct groups *groups)
{
    constexpr uint64_t kinds = EVENT_BIT(EVENT_MEMBER_ASSIGNED) | EVENT_BIT(EVENT_GROUP_SETTLED) |
                               EVENT_BIT(EVENT_GROUP_FREED);
    struct lag_tracker *tracker = xmalloc(sizeof *tracker);

    *tracker = (struct lag_tracker){{kinds, hear}, groups->env->clock};
    DL_APPEND(groups->listeners, &tracker->listener);
    return tracker;
}

static void add_partition(struct group_lag *lag, struct arena *arena,
                          const struct partition *partition, const struct stored_offset *stored,
                          int64_t start)
{
    int64_t committed = stored != NULL ? stored->offset : -1;
    int64_t position = MAX(committed >= 0 ? committed : start, partition->log_start_offset);
    int64_t unread = partition->high_watermark - position;

    if (unread < LONG_BACKLOG || lag->total < LONG_BACKLOG * MOST_BACKLOGS_READ ||
        lag->backlog_count++ < MOST_BACKLOGS_READ)
        unread = partition_unread_records(partition, position, true);
    lag->total += unread;
    group_partition_array_add(arena, &lag->partitions,
                              (struct group_partition){partition, NULL, committed, unread});
}

static void add_topic(struct group_lag *lag, struct arena *arena, const struct group *group,
                      const struct topic *topic)
{
    const struct read_topic *read = find_read_topic(group, topic);
    const struct topic_offsets *offsets = offsets_find_topic(group, topic->name);

    FOR_EACH_PARTITION (each, topic)
        add_partition(lag, arena, each, offsets_find(offsets, each->index),
                      read != NULL && each->index < read->start_count ? read->starts[each->index]
                                                                      : 0);
}

/* Those that its members subscribe to or were given, sorted, with repeats. Members hear of a new
 * topic only some time after it has records. */
static struct topic_array list_whole_topics(const struct group *group, struct arena *arena)
{
    struct topic_array topics = group->type->topics_of(group, arena);

    for (const struct read_topic *read = group->read_topics; read; read = read->by_id.next) {
        const struct topic *topic = cluster_find_topic_by_id(group->groups->cluster, read->id);
        if (topic != NULL)
            topic_array_add(arena, &topics, topic);
    }
    if (topics.count > 1)
        qsort(topics.items, topics.count, sizeof *topics.items, compare_addresses);
    return topics;
}

static struct group_lag list_unsorted(const struct group *group, struct arena *arena)
{
    const struct topic_array whole = list_whole_topics(group, arena);
    struct group_lag lag = {0};
    /* After a restart, only its offsets tell what an empty group's consumers read. */
    bool read_whole_topics = group->members == NULL && group->read_topics == NULL &&
                             bytes_equal(group_summarize(group).protocol_type, BYTES("consumer"));

    FOR_EACH (topic, whole) {
        if (topic == whole.items || topic[-1] != *topic)
            add_topic(&lag, arena, group, *topic);
    }
    FOR_EACH_TOPIC_OFFSETS (offsets, group) {
        const struct topic *topic = cluster_find_topic(group->groups->cluster, offsets->name);
        if (topic == NULL || (whole.count > 0 && bsearch(&topic, whole.items, whole.count,
                                                         sizeof *whole.items, compare_addresses)))
            continue;
        if (read_whole_topics) {
            add_topic(&lag, arena, group, topic);
            continue;
        }
        FOR_EACH_OFFSET (stored, &offsets->committed) {
            if (topic_partition(topic, stored->partition) != NULL)
                add_partition(&lag, arena, topic->partitions[stored->partition], stored, 0);
        }
    }
    return lag;
}

static int compare(const void *left, const void *right)
{
    const struct partition *a = ((const struct group_partition *)left)->partition;
    const struct partition *b = ((const struct group_partition *)right)->partition;

    return a->topic != b->topic ? bytes_compare(a->topic->name, b->topic->name)
                                : a->index - b->index;
}

static void add_holder(struct group_lag *lag, const struct member *member)
{
    struct arena arena = {0};
    const struct partition_array held = member->group->type->partitions_of(member, &arena);

    if (held.count == NULL_ARRAY)
        lag->assigned_count = -1;
    for (int32_t i = 0; i < held.count && lag->partitions.count > 0; i++) {
        struct group_partition *listed =
            bsearch(&(struct group_partition){held.items[i]}, lag->partitions.items,
                    lag->partitions.count, sizeof *listed, compare);
        if (listed == NULL || listed->holder != NULL)
            continue;
        listed->holder = member;
        lag->assigned_count += lag->assigned_count >= 0;
    }
    arena_free(&arena);
}

struct group_lag group_measure_lag(const struct group *group, struct arena *arena)
{
    struct group_lag lag = list_unsorted(group, arena);

    if (lag.partitions.count > 1)
        qsort(lag.partitions.items, lag.partitions.count, sizeof *lag.partitions.items, compare);
    FOR_EACH_MEMBER (member, group)
        add_holder(&lag, member);
    return lag;
}

int64_t group_lag(const struct group *group)
{
    struct arena arena = {0};
    int64_t total = list_unsorted(group, &arena).total;

    arena_free(&arena);
    return total;
}
