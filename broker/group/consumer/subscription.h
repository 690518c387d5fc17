/* What the members of one group subscribe to. Members that subscribe alike share one subscription,
 * so the work that follows a change of topics grows with the subscriptions, not the members. */
#pragma once

#include "broker/group/groups.h"

struct pattern {
    struct bytes regex;
    int32_t subscription_count;
    bool is_resolved;
    bool is_current;
    struct bytes_array matches; /* The names that its latest search found, sorted. */
    struct arena arena;         /* Holds them. */
    /* A search that is too costly for one heartbeat goes on from here at the next. */
    struct uuid next_topic;
    struct bytes_array found;
    struct arena found_arena;
    UT_hash_handle by_regex;
};

struct subscription {
    struct bytes key;
    struct bytes_array names; /* Sorted. */
    struct pattern *pattern;  /* Or NULL. */
    int32_t member_count;
    int32_t number; /* Its place in the assignment being made. */

    /* Read these through subscription_topics(). */
    struct topic_array topics;
    bool topics_are_known;
    uint64_t topics_version;
    uint64_t topics_hash;
    UT_hash_handle by_key;
};

/* Set `cluster` and zero the rest. It owns nothing once every subscription is released. */
struct subscriptions {
    const struct cluster *cluster;
    struct subscription *by_key;
    struct pattern *patterns;
    int32_t resolved_patterns;
    bool search_is_unfinished;
    uint64_t searched_version; /* The cluster's topics_version at the latest search, */
    int64_t searched_ms;       /* and its state time. */
};

#define FOR_EACH_SUBSCRIPTION(each, subscriptions)                                                 \
    for (struct subscription *each = (subscriptions)->by_key; each != NULL;                        \
         each = each->by_key.next)

/* A sorted copy of the array without repeats. It borrows the names. */
struct bytes_array topic_names_sorted(struct bytes_array names, struct arena *arena);
bool topic_names_equal(struct bytes_array a, struct bytes_array b);

/* `names` is sorted, and `regex` is empty for none. Both are copied. */
struct subscription *subscriptions_acquire(struct subscriptions *all, struct bytes_array names,
                                           struct bytes regex);
/* Accepts NULL. */
void subscriptions_release(struct subscriptions *all, struct subscription *subscription);

/* NULL if no member has this one. */
struct pattern *subscriptions_find_pattern(const struct subscriptions *all, struct bytes regex);
bool subscriptions_include_name(const struct subscriptions *all, struct bytes name);

/* The topics that exist, sorted by id. Lent until topics or subscriptions next change. */
struct topic_array subscription_topics(const struct subscriptions *all,
                                       struct subscription *subscription);
bool topic_array_includes(struct topic_array topics, struct uuid id);

/* A sum over members and their topics, which changes when one is created, grown or deleted. */
uint64_t subscriptions_hash(const struct subscriptions *all);
/* What a member with these distinct names adds to it. */
uint64_t topic_names_hash(const struct cluster *cluster, struct bytes_array names);

/* Whether there are new patterns or topics, and the latest search is over `interval_ms` old. */
bool subscriptions_search_is_due(const struct subscriptions *all, int64_t interval_ms);
/* Matches every pattern against every topic. Returns whether any matches changed. */
bool subscriptions_search(struct subscriptions *all);
