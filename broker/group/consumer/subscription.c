#include "broker/group/consumer/subscription.h"

#include <stdlib.h>

#include "broker/group/consumer/matcher.h"
#include "protocol/support/buffer.h"

static int by_name(const void *left, const void *right)
{
    return bytes_compare(*(const struct bytes *)left, *(const struct bytes *)right);
}

struct bytes_array topic_names_sorted(struct bytes_array names, struct arena *arena)
{
    struct bytes_array sorted = {0};

    if (names.count <= 0)
        return sorted;
    ARRAY_RESERVE(arena, &sorted, names.count);
    memcpy(sorted.items, names.items, names.count * sizeof *names.items);
    qsort(sorted.items, names.count, sizeof *names.items, by_name);
    for (int32_t i = 0; i < names.count; i++)
        if (i == 0 || !bytes_equal(sorted.items[sorted.count - 1], sorted.items[i]))
            sorted.items[sorted.count++] = sorted.items[i];
    return sorted;
}

bool topic_names_equal(struct bytes_array a, struct bytes_array b)
{
    if (a.count != b.count)
        return false;
    for (int32_t i = 0; a.items != b.items && i < a.count; i++)
        if (!bytes_equal(a.items[i], b.items[i]))
            return false;
    return true;
}

static bool names_include(struct bytes_array names, struct bytes name)
{
    return names.count > 0 && bsearch(&name, names.items, names.count, sizeof name, by_name);
}

struct pattern *subscriptions_find_pattern(const struct subscriptions *all, struct bytes regex)
{
    struct pattern *pattern;
    MAP_FIND(by_regex, all->patterns, regex, pattern);
    return pattern;
}

static struct pattern *acquire_pattern(struct subscriptions *all, struct bytes regex)
{
    struct pattern *pattern = subscriptions_find_pattern(all, regex);

    if (pattern == NULL) {
        pattern = xcalloc(1, sizeof *pattern);
        pattern->regex = bytes_dup(regex);
        MAP_ADD(by_regex, all->patterns, pattern->regex, pattern);
    }
    pattern->subscription_count++;
    return pattern;
}

static void release_pattern(struct subscriptions *all, struct pattern *pattern)
{
    if (pattern == NULL || --pattern->subscription_count > 0)
        return;
    all->resolved_patterns -= pattern->is_resolved;
    HASH_DELETE(by_regex, all->patterns, pattern);
    bytes_free(pattern->regex);
    arena_free(&pattern->arena);
    arena_free(&pattern->found_arena);
    free(pattern);
}

/* The regex and then each name, each behind its size. */
static void write_key(struct buffer *key, struct bytes_array names, struct bytes regex)
{
    for (int32_t i = -1; i < names.count; i++) {
        struct bytes part = i < 0 ? regex : names.items[i];
        uint32_t size = part.size;
        buffer_append(key, &size, sizeof size);
        buffer_append(key, part.data, size);
    }
}

static struct subscription *add_subscription(struct subscriptions *all, struct bytes key,
                                             struct bytes_array names, struct bytes regex)
{
    struct subscription *subscription =
        xcalloc(1, sizeof *subscription + names.count * sizeof *names.items);
    size_t at = sizeof(uint32_t) + regex.size;

    subscription->key = bytes_dup(key);
    subscription->names = (struct bytes_array){(struct bytes *)(subscription + 1), names.count};
    for (int32_t i = 0; i < names.count; at += names.items[i++].size) {
        at += sizeof(uint32_t);
        subscription->names.items[i] =
            (struct bytes){subscription->key.data + at, names.items[i].size};
    }
    if (regex.size > 0)
        subscription->pattern = acquire_pattern(all, regex);
    MAP_ADD(by_key, all->by_key, subscription->key, subscription);
    return subscription;
}

struct subscription *subscriptions_acquire(struct subscriptions *all, struct bytes_array names,
                                           struct bytes regex)
{
    struct buffer key = {0};
    struct subscription *subscription;

    write_key(&key, names, regex);
    MAP_FIND(by_key, all->by_key, key, subscription);
    if (subscription == NULL)
        subscription = add_subscription(all, buffer_bytes(&key), names, regex);
    buffer_free(&key);
    subscription->member_count++;
    return subscription;
}

void subscriptions_release(struct subscriptions *all, struct subscription *subscription)
{
    if (subscription == NULL || --subscription->member_count > 0)
        return;
    release_pattern(all, subscription->pattern);
    HASH_DELETE(by_key, all->by_key, subscription);
    bytes_free(subscription->key);
    free(subscription->topics.items);
    free(subscription);
}

bool subscriptions_include_name(const struct subscriptions *all, struct bytes name)
{
    FOR_EACH_SUBSCRIPTION (subscription, all)
        if (names_include(subscription->names, name) ||
            (subscription->pattern != NULL && names_include(subscription->pattern->matches, name)))
            return true;
    return false;
}

static int by_topic_id(const void *left, const void *right)
{
    const struct topic *const *a = left, *const *b = right;
    return memcmp(&(*a)->id, &(*b)->id, sizeof(*a)->id);
}

static uint64_t topic_fingerprint(const struct topic *topic)
{
    uint64_t halves[2];

    memcpy(halves, &topic->id, sizeof halves);
    /* An id is random, and an odd multiple of the count differs for every count. */
    return halves[0] + (halves[1] | 1) * (uint64_t)topic->partition_count;
}

uint64_t topic_names_hash(const struct cluster *cluster, struct bytes_array names)
{
    uint64_t hash = 0;

    FOR_EACH (name, names) {
        const struct topic *topic = cluster_find_topic(cluster, *name);
        hash += topic != NULL ? topic_fingerprint(topic) : 0;
    }
    return hash;
}

static void add_if_it_exists(struct subscription *subscription, const struct cluster *cluster,
                             struct bytes name)
{
    const struct topic *topic = cluster_find_topic(cluster, name);

    if (topic == NULL)
        return;
    subscription->topics.items[subscription->topics.count++] = topic;
    subscription->topics_hash += topic_fingerprint(topic);
}

struct topic_array subscription_topics(const struct subscriptions *all,
                                       struct subscription *subscription)
{
    struct topic_array *topics = &subscription->topics;
    struct bytes_array matches = {0};

    if (subscription->topics_are_known &&
        subscription->topics_version == all->cluster->topics_version)
        return *topics;
    if (subscription->pattern != NULL)
        matches = subscription->pattern->matches;
    topics->items = xrealloc(topics->items, (1 + subscription->names.count + matches.count) *
                                                sizeof *topics->items);
    topics->count = 0;
    subscription->topics_hash = 0;
    FOR_EACH (name, subscription->names)
        add_if_it_exists(subscription, all->cluster, *name);
    FOR_EACH (name, matches)
        if (!names_include(subscription->names, *name))
            add_if_it_exists(subscription, all->cluster, *name);
    qsort(topics->items, topics->count, sizeof *topics->items, by_topic_id);
    subscription->topics_are_known = true;
    subscription->topics_version = all->cluster->topics_version;
    return *topics;
}

static int id_against_topic(const void *id, const void *item)
{
    return memcmp(id, &(*(const struct topic *const *)item)->id, sizeof(struct uuid));
}

bool topic_array_includes(struct topic_array topics, struct uuid id)
{
    return bsearch(&id, topics.items, topics.count, sizeof *topics.items, id_against_topic) != NULL;
}

uint64_t subscriptions_hash(const struct subscriptions *all)
{
    uint64_t hash = 0;

    FOR_EACH_SUBSCRIPTION (subscription, all) {
        subscription_topics(all, subscription);
        hash += subscription->topics_hash * (uint64_t)subscription->member_count;
    }
    return hash;
}

bool subscriptions_search_is_due(const struct subscriptions *all, int64_t interval_ms)
{
    if (all->patterns == NULL)
        return false;
    if (all->resolved_patterns == 0 || all->search_is_unfinished)
        return true;
    return (all->resolved_patterns < (int32_t)HASH_CNT(by_regex, all->patterns) ||
            all->searched_version != all->cluster->topics_version) &&
           all->cluster->env->clock->now_ms >= all->searched_ms + interval_ms;
}

/* Tests as many topics as one heartbeat can afford. Returns whether that was the rest of them. */
static bool search_on(struct pattern *pattern, const struct cluster *cluster)
{
    const char *fault;
    struct matcher *matcher =
        matcher_new(pattern->regex, cluster->env->settings->group_consumer_regex_max_cost, &fault);
    const struct topic *topic = cluster_find_topic_by_id(cluster, pattern->next_topic);
    enum match match = MATCH_NO;

    /* A stored pattern may be one that only an older build took. */
    for (topic = topic != NULL ? topic : cluster->topics; topic != NULL && matcher != NULL;
         topic = topic->by_name.next) {
        if ((match = matcher_test(matcher, topic->name)) == MATCH_TOO_COSTLY)
            break;
        if (match == MATCH_YES)
            bytes_array_add(&pattern->found_arena, &pattern->found,
                            arena_copy(&pattern->found_arena, topic->name));
    }
    matcher_free(matcher);
    pattern->next_topic = match == MATCH_TOO_COSTLY ? topic->id : (struct uuid){0};
    return match != MATCH_TOO_COSTLY;
}

/* Returns whether its matches changed. */
static bool finish_search(struct pattern *pattern)
{
    struct bytes_array found = topic_names_sorted(pattern->found, &pattern->found_arena);
    bool changed = !topic_names_equal(found, pattern->matches);

    arena_free(&pattern->arena);
    pattern->arena = pattern->found_arena;
    pattern->matches = found;
    pattern->found_arena = (struct arena){0};
    pattern->found = (struct bytes_array){0};
    return changed;
}

bool subscriptions_search(struct subscriptions *all)
{
    bool changed = false;
    bool topics_changed = all->searched_version != all->cluster->topics_version;

    all->search_is_unfinished = false;
    for (struct pattern *each = all->patterns; each != NULL; each = each->by_regex.next) {
        each->is_current &= !topics_changed;
        if (each->is_current || all->search_is_unfinished)
            continue;
        each->is_current = search_on(each, all->cluster);
        all->search_is_unfinished = !each->is_current;
        if (!each->is_current)
            continue;
        changed |= finish_search(each);
        all->resolved_patterns += !each->is_resolved;
        each->is_resolved = true;
    }
    if (changed)
        FOR_EACH_SUBSCRIPTION (subscription, all)
            subscription->topics_are_known = false;
    all->searched_version = all->cluster->topics_version;
    all->searched_ms = all->cluster->env->clock->now_ms;
    return changed;
}
