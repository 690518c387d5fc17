/* A KIP-848 group as it stands, and the records that change it. Only apply functions write what is
 * durable. */
#pragma once

#include "broker/base/verdict.h"
#include "broker/group/consumer/assignor.h"
#include "broker/group/consumer/partition_set.h"
#include "broker/group/consumer/subscription.h"
#include "broker/group/member.h"

enum {
    JOINING_EPOCH = 0,
    LEAVING_EPOCH = -1,
    PAUSED_EPOCH = -2, /* A static member has left, and keeps its partitions for a successor. */
    FIRST_GROUP_EPOCH = 1,
};

constexpr uint64_t TOPICS_UNCHECKED = UINT64_MAX;

/* These values are stored. */
enum consumer_state {
    CONSUMER_STABLE,
    CONSUMER_REVOKING, /* It must give partitions up before it takes the next epoch. */
    CONSUMER_WAITING,  /* Others still hold some of its target. */
};

struct consumer {
    struct member member;
    struct consumer_group *group;
    int64_t number; /* The "seat" in the keys of its records. */

    /* Its profile. There is no subscription until recovery has met that record. */
    struct subscription *subscription;
    struct bytes rack_id;
    const struct assignor *assignor; /* NULL if it asks for none. */
    struct consumer_profile_protocol_array protocols;
    int64_t profile_bytes;

    struct consumer_progress progress;
    struct partition_set assigned;
    struct partition_set revoking; /* Still held, but no longer assigned. */
    struct partition_set target;

    struct deadline rebalance_deadline; /* To revoke or, for a classic member, to rejoin. */
    struct deadline sync_deadline;
    /* Set while its removal is staged. */
    bool is_leaving;
    enum rebalance_cause leaving_cause;
    UT_hash_handle by_number;
};

struct consumer_group {
    struct group *core;
    const struct env *env;
    struct consumer_group_record record;

    struct consumer *consumers;
    int64_t next_number;
    struct subscriptions subscriptions;
    uint64_t checked_topics_version;
    struct claims *claims;

    /* Kept up to date so that no request has to visit every member. */
    int32_t settled_count;
    int32_t classic_count;
    int32_t assignor_votes[ASSIGNOR_COUNT];
    struct protocol_support *classic_protocols;
};

#define FOR_EACH_CONSUMER(each, group)                                                             \
    for (struct consumer *each = (group)->consumers; each != NULL; each = each->by_number.next)

extern const struct group_type consumer_group_type;

/* Both give NULL for NULL, and the first for a group of another type. */
static inline struct consumer_group *consumer_group_of(const struct group *group)
{
    return group != NULL && group->type == &consumer_group_type ? group->body : NULL;
}

static inline struct consumer *consumer_of(const struct member *member)
{
    return member != NULL ? CONTAINER_OF(member, struct consumer, member) : NULL;
}

static inline bool consumer_is_classic(const struct consumer *consumer)
{
    return consumer->protocols.count > 0;
}

static inline bool consumer_is_settled(const struct consumer *consumer)
{
    return consumer->progress.state == CONSUMER_STABLE &&
           consumer->progress.epoch == consumer->group->record.assignment_epoch;
}

static inline bool consumer_group_needs_assignment(const struct consumer_group *group)
{
    return group->record.epoch > group->record.assignment_epoch;
}

static inline bool consumer_group_is_settled(const struct consumer_group *group)
{
    return !consumer_group_needs_assignment(group) &&
           group->settled_count == group_member_count(group->core);
}

/* NULL if no member has this number. */
struct consumer *consumer_find_by_number(const struct consumer_group *group, int64_t number);
/* It borrows from the member. */
struct consumer_profile consumer_profile_of(const struct consumer *consumer);
int64_t consumer_profile_bytes(const struct consumer_profile *profile);
/* Whether every classic member lists this protocol. */
bool consumer_group_supports(const struct consumer_group *group, struct bytes protocol);
struct partition_array consumer_partitions_of(const struct member *member, struct arena *arena);

void consumer_renew_session(struct consumer *consumer);
/* Returns false. */
bool consumer_refuse_for_full_disk(struct verdict *verdict);

void consumer_register_records(struct groups *groups);
void *consumer_new_body(struct group *core);
void consumer_free_body(struct group *core, enum kafka_error parked_error);

/* Any of these makes the group a KIP-848 one, and adds the member. */
void consumer_stage_group(struct store *store, struct bytes group_id,
                          const struct consumer_group_record *record);
void consumer_stage_profile(struct store *store, const struct consumer_seat_key *key,
                            const struct consumer_profile *profile);
void consumer_stage_progress(struct store *store, const struct consumer_seat_key *key,
                             const struct consumer_progress *progress);
void consumer_stage_holdings(struct store *store, const struct consumer_seat_key *key,
                             struct partition_set assigned, struct partition_set revoking);
void consumer_stage_target(struct store *store, const struct consumer_seat_key *key,
                           struct partition_set target);

void consumer_stage_removal(const struct consumer *consumer);
/* With every member. */
void consumer_stage_group_removal(struct group *group);

static inline struct consumer_seat_key consumer_key(const struct consumer *consumer)
{
    return (struct consumer_seat_key){consumer->group->core->id, consumer->number};
}
