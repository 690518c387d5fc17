/* Consumers that behave as real clients do, in either protocol, one step at a time. */
#pragma once

#include "tests/unit/support/world.h"

enum {
    MODEL_TOPICS = 4,      /* Named t0, t1 and so on. */
    MODEL_PARTITIONS = 64, /* In each, at most. */
    MODEL_REBALANCE_TIMEOUT_MS = 300000,
};

/* A bit for each partition. */
struct model_partitions {
    struct uuid topic_ids[MODEL_TOPICS];
    uint64_t bits[MODEL_TOPICS];
};

/* Set the first block and zero the rest. Its group is "g". */
struct model_consumer {
    struct world *world;
    const char *name;
    const char *instance_id; /* Or NULL. */
    const char *assignor;    /* Or NULL. */
    const char *regex;       /* Or NULL. */
    unsigned topics;         /* A bit for each. */
    bool is_classic;         /* Then it is eager and dynamic, and has no regex. */

    struct client *client;
    struct bytes member_id;
    int32_t epoch;
    bool must_send_all; /* Every field of its next heartbeat or, if it is classic, a new join. */
    enum {
        AWAITS_NOTHING,
        AWAITS_JOIN,
        AWAITS_SYNC,
    } awaits;
    struct model_partitions assigned;
    struct model_partitions owned; /* It takes partitions at once, but lets go when it is ready. */
};

struct bytes model_topic_name(struct world *world, int topic);
/* Creates the topic, or grows it to that size. */
void model_size_topic(struct world *world, int topic, int32_t partition_count);

/* Sends its next request, if it is not waiting for a reply, and acts on the reply. Returns the
 * reply's error. Only a KIP-848 reply can be lost. */
enum kafka_error model_step(struct model_consumer *consumer, bool loses_reply);
/* Lets go of what it is no longer assigned. */
void model_release(struct model_consumer *consumer);
/* A static member pauses. */
void model_leave(struct model_consumer *consumer);
/* It reconnects at its next step. */
void model_disconnect(struct model_consumer *consumer);

int model_owned_count(const struct model_consumer *consumer);
/* The group as ConsumerGroupDescribe shows it. */
struct consumer_group_describe_response_group *model_describe(struct world *world);
