/* A classic group's state. */
#pragma once

#include "broker/group/member.h"

extern const struct group_type classic_group_type;

enum classic_state {
    CLASSIC_EMPTY,
    CLASSIC_PREPARING,  /* It waits for every member to join. */
    CLASSIC_COMPLETING, /* It waits for the leader's assignment. */
    CLASSIC_STABLE,
};

/* A protocol name that some member offers. */
struct protocol {
    struct bytes name;
    int32_t supporters;
    int32_t votes;
    bool is_marked; /* Tells when one member names it twice. */
    UT_hash_handle by_name;
};

struct offer {
    struct protocol *protocol;
    struct bytes metadata;
};

struct classic_member {
    struct member member;
    struct offer *offers; /* By preference. Their metadata is in the same block. */
    int32_t offer_count;
    int32_t assigned_count; /* Of partitions, in the last assignment. */
    int32_t place;          /* In the group's record, while that is being made. */
    bool has_rejoined;      /* Since the last assignment, so it holds only what it claimed. */
    bool is_new;            /* Its first join has not been answered. */
    bool owes_sync;
    bool must_revoke; /* Its assignment took partitions away, so it will join again. */
    bool uses_transactions;
    bool holds_sync; /* `held` is a SyncGroup rather than a Heartbeat. */
    struct bytes assignment;
    struct exchange *parked_join;
    struct exchange *parked_sync;
    struct exchange *held; /* See holds.c. */
    struct timer hold_timer;
};

struct subscribed_topic {
    struct bytes name;
    int32_t partition_count; /* As this generation found it. */
    UT_hash_handle by_name;
};

struct classic_group {
    struct group *group;
    const struct env *env;
    enum classic_state state;
    int64_t state_since_ms;
    int32_t generation;
    struct bytes protocol_type; /* Null until it has had a member. */
    struct bytes protocol_name; /* Null without a generation that has members. */
    struct classic_member *leader;

    struct protocol *protocols;
    struct pending_id *pending_ids;
    int32_t joined_count;
    int32_t owed_syncs;

    /* What this generation subscribes to, if every subscription could be read. */
    bool knows_topics;
    struct subscribed_topic *topics;
    uint64_t first_topics_version; /* The cluster's, when the group was last empty. */

    bool expects_second_round;

    struct shared_deadline phase; /* Of the initial delay, the joins or the syncs. */
    bool is_first_round;          /* It is preparing, and was empty before. */
    bool has_newcomer; /* A member came during the latest stretch of the initial delay. */
    int32_t delay_left_ms;

    bool is_recorded;
    bool was_loaded_stale;
    int32_t restart_records;
};

static inline struct classic_member *as_classic(const struct member *member)
{
    return (struct classic_member *)member;
}

static inline struct classic_group *group_of(const struct classic_member *member)
{
    return member->member.group->body;
}

static inline struct classic_member *classic_find(const struct classic_group *classic,
                                                  struct bytes id)
{
    return as_classic(group_find_member(classic->group, id));
}

static inline bool classic_has_consumers(const struct classic_group *classic)
{
    return bytes_equal(classic->protocol_type, BYTES("consumer"));
}

void *classic_new_body(struct group *group);
/* To a state that is not recorded. */
void classic_enter(struct classic_group *classic, enum classic_state state);

/* NONE, UNKNOWN_MEMBER_ID or FENCED_INSTANCE_ID. */
enum kafka_error classic_identify(struct classic_group *classic, struct bytes member_id,
                                  struct bytes instance_id, struct classic_member **member);
/* The same, or ILLEGAL_GENERATION. */
enum kafka_error classic_identify_current(struct classic_group *classic, struct bytes member_id,
                                          struct bytes instance_id, int32_t generation,
                                          struct classic_member **member);
