#include "broker/group/consumer/partition_set.h"

#include <assert.h>
#include <stdlib.h>

static int by_topic_and_index(const void *left, const void *right)
{
    const struct assigned_partition *a = left, *b = right;
    int order = memcmp(&a->topic_id, &b->topic_id, sizeof a->topic_id);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

void partition_set_sort(struct partition_set *set)
{
    int32_t kept = 1;

    if (set->count < 2)
        return;
    qsort(set->items, set->count, sizeof *set->items, by_topic_and_index);
    for (int32_t i = 1; i < set->count; i++)
        if (by_topic_and_index(&set->items[kept - 1], &set->items[i]) != 0)
            set->items[kept++] = set->items[i];
    set->count = kept;
}

const struct assigned_partition *partition_set_find(struct partition_set set, struct uuid topic_id,
                                                    int32_t index)
{
    struct assigned_partition wanted = {topic_id, index};

    if (set.count <= 0)
        return NULL;
    return bsearch(&wanted, set.items, set.count, sizeof wanted, by_topic_and_index);
}

bool partition_set_equal(struct partition_set a, struct partition_set b)
{
    return a.count == b.count && (a.count == 0 || a.items == b.items ||
                                  memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

bool partition_sets_meet(struct partition_set a, struct partition_set b)
{
    FOR_EACH (partition, a)
        if (partition_set_find(b, partition->topic_id, partition->index) != NULL)
            return true;
    return false;
}

struct partition_set partition_set_union(struct partition_set a, struct partition_set b,
                                         struct arena *arena)
{
    struct partition_set both = {0};

    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    ARRAY_RESERVE(arena, &both, a.count + b.count);
    FOR_EACH (partition, a)
        partition_set_add(arena, &both, *partition);
    FOR_EACH (partition, b)
        partition_set_add(arena, &both, *partition);
    partition_set_sort(&both);
    return both;
}

bool partition_set_take_topic(struct partition_set *rest, struct arena *arena,
                              struct uuid *topic_id, struct int32_array *indexes)
{
    if (rest->count <= 0)
        return false;
    *topic_id = rest->items->topic_id;
    *indexes = (struct int32_array){0};
    for (; rest->count > 0 && uuid_equal(rest->items->topic_id, *topic_id); rest->count--)
        int32_array_add(arena, indexes, rest->items++->index);
    return true;
}

struct consumer_holdings_run_array partition_set_to_runs(struct partition_set set,
                                                         struct arena *arena)
{
    struct consumer_holdings_run_array runs = {0};
    struct consumer_holdings_run *run = NULL;

    FOR_EACH (partition, set) {
        if (run == NULL || !uuid_equal(run->topic_id, partition->topic_id) ||
            run->first + run->count != partition->index || run->epoch != partition->epoch) {
            run = consumer_holdings_run_add(arena, &runs);
            run->topic_id = partition->topic_id;
            run->first = partition->index;
            run->epoch = partition->epoch;
        }
        run->count++;
    }
    return runs;
}

struct partition_set partition_set_from_runs(struct consumer_holdings_run_array runs)
{
    struct partition_set set = {0};
    size_t total = 0;

    FOR_EACH (run, runs)
        total += run->count;
    if (total == 0)
        return set;
    set.items = xcalloc(total, sizeof *set.items);
    FOR_EACH (run, runs)
        for (int32_t i = 0; i < run->count; i++)
            set.items[set.count++] =
                (struct assigned_partition){run->topic_id, run->first + i, run->epoch};
    return set;
}

struct claims {
    struct uuid topic_id;
    int32_t *holders; /* By partition index. */
    int32_t size;
    int32_t total;
    UT_hash_handle by_topic;
};

static struct claims *find_topic(const struct claims *claims, struct uuid topic_id)
{
    struct claims *topic;
    HASH_FIND(by_topic, claims, &topic_id, sizeof topic_id, topic);
    return topic;
}

static struct claims *require_topic(struct claims **claims, struct uuid topic_id)
{
    struct claims *topic = find_topic(*claims, topic_id);

    if (topic == NULL) {
        topic = xcalloc(1, sizeof *topic);
        topic->topic_id = topic_id;
        HASH_ADD(by_topic, *claims, topic_id, sizeof topic_id, topic);
    }
    return topic;
}

void claims_add(struct claims **claims, struct partition_set set)
{
    struct claims *topic = NULL;

    FOR_EACH (partition, set) {
        if (topic == NULL || !uuid_equal(topic->topic_id, partition->topic_id))
            topic = require_topic(claims, partition->topic_id);
        if (partition->index >= topic->size) {
            int32_t size = MAX(partition->index + 1, 2 * topic->size);
            topic->holders = xrealloc(topic->holders, size * sizeof *topic->holders);
            memset(topic->holders + topic->size, 0, (size - topic->size) * sizeof *topic->holders);
            topic->size = size;
        }
        topic->holders[partition->index]++;
        topic->total++;
    }
}

void claims_drop(struct claims **claims, struct partition_set set)
{
    struct claims *topic = NULL;

    FOR_EACH (partition, set) {
        if (topic == NULL || !uuid_equal(topic->topic_id, partition->topic_id))
            topic = find_topic(*claims, partition->topic_id);
        assert(topic != NULL && *claims != NULL);
        topic->holders[partition->index]--;
        if (--topic->total == 0) {
            HASH_DELETE(by_topic, *claims, topic);
            free(topic->holders);
            free(topic);
            topic = NULL;
        }
    }
}

bool claims_include(const struct claims *claims, const struct assigned_partition *partition)
{
    const struct claims *topic = find_topic(claims, partition->topic_id);
    return topic != NULL && partition->index < topic->size && topic->holders[partition->index] > 0;
}
