/* The server-side assignors, as pure functions. Topics, subscriptions and members are numbered
 * from 0, and partitions run through one array, topic after topic. */
#pragma once

#include "protocol/codec/schema.h"

enum {
    NOBODY = -1
};

struct assignment_problem {
    int32_t topic_count;
    const int32_t *first_partition; /* For each topic, and one more for the end. */
    int32_t subscription_count;
    const struct int32_array *subscriptions; /* The distinct topics of each. */
    int32_t member_count;
    const int32_t *member_subscription;
    /* For each partition, its member or NOBODY: the last assignment going in, and the next coming
     * out. A previous owner must still subscribe to the topic. */
    int32_t *owners;
    struct arena *scratch;
};

struct assignor {
    const char *name;
    bool depends_on_member_order;
    void (*assign)(const struct assignment_problem *problem);
};

enum assignor_id {
    ASSIGNOR_UNIFORM,
    ASSIGNOR_RANGE,
    ASSIGNOR_COUNT,
};

extern const struct assignor assignors[ASSIGNOR_COUNT];

/* NULL if there is none of that name. */
const struct assignor *assignor_find(struct bytes name);

/* Moves as few partitions as it can, until none could go to a subscriber that holds two fewer. */
void assign_uniform(const struct assignment_problem *problem);
/* Deals each topic out in consecutive ranges, in member order. */
void assign_range(const struct assignment_problem *problem);

/* Who subscribes to each topic. Topics with the same subscribers share one audience. */
struct audiences {
    int32_t count;
    struct int32_array *members; /* For each audience, in member order. */
    int32_t *of_topic;
};

struct audiences assignor_find_audiences(const struct assignment_problem *problem);
