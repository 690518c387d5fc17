/* A classic group's state, shared by the files of this folder. */
#pragma once

#include "broker/group/classic/classic.h"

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
    bool is_new; /* Its first join has not been answered. */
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

    /* The deadline of the initial delay, the joins or the syncs. Present members have spared_ms
     * more, for the time that was skipped. */
    struct timer phase_timer;
    int64_t spared_ms;
    bool is_first_round; /* It is preparing, and was empty before. */
    bool has_newcomer;   /* A member came during the latest stretch of the initial delay. */
    int32_t delay_left_ms;

    bool is_recorded;
    bool was_loaded_stale;
    bool is_storing; /* Its own record is being applied, and tells it nothing new. */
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

/* members.c */

struct classic_member *classic_add_member(struct classic_group *classic,
                                          const struct member_identity *identity);
/* Answers what it has parked with `error`, and frees it. The group's state stays as it is. */
void classic_free_member(struct classic_member *member, enum kafka_error error);
/* The same for a member that is leaving, which the history notes. */
void classic_drop_member(struct classic_member *member, enum rebalance_cause cause);
/* Drops it and moves the group on. */
void classic_evict(struct classic_member *member, enum rebalance_cause cause);
void classic_set_assignment(struct classic_member *member, struct bytes assignment);
/* NONE, UNKNOWN_MEMBER_ID or FENCED_INSTANCE_ID. */
enum kafka_error classic_identify(struct classic_group *classic, struct bytes member_id,
                                  struct bytes instance_id, struct classic_member **member);
/* The same, or ILLEGAL_GENERATION. */
enum kafka_error classic_identify_current(struct classic_group *classic, struct bytes member_id,
                                          struct bytes instance_id, int32_t generation,
                                          struct classic_member **member);
/* Fails its parked join and sync, and its held heartbeat. */
void classic_fail_requests(struct classic_member *member, enum kafka_error error);
void classic_leave(struct group *group, const struct leave_group_request *request,
                   struct leave_group_response *response);

/* pending_ids.c: ids that were handed out with MEMBER_ID_REQUIRED. */

void pending_ids_add(struct classic_group *classic, struct bytes id, struct peer *peer,
                     int32_t timeout_ms);
bool pending_ids_contain(const struct classic_group *classic, struct bytes id);
/* Whether it was there. */
bool pending_ids_remove(struct classic_group *classic, struct bytes id);
int64_t pending_ids_last_due_ms(const struct classic_group *classic);
bool pending_ids_any_present(const struct classic_group *classic);
void pending_ids_spare(struct classic_group *classic, int64_t skip_ms);
void pending_ids_clear(struct classic_group *classic);

/* protocols.c */

/* Whether a member that offers these may be in the group. */
bool protocols_fit(const struct classic_group *classic, const struct join_group_request *request);
void protocols_set(struct classic_member *member, struct join_group_request_protocol_array offered);
/* Whether the member offers these names in this order, and whether with the same metadata too. */
bool protocols_match_names(const struct classic_member *member,
                           struct join_group_request_protocol_array offered);
bool protocols_match(const struct classic_member *member,
                     struct join_group_request_protocol_array offered);
/* How many more bytes the member, which may be NULL, would need for these. */
int64_t protocols_growth(const struct classic_member *member,
                         struct join_group_request_protocol_array offered);
/* Its metadata for the group's protocol; null if it does not offer that. */
struct bytes protocols_metadata(const struct classic_member *member);
/* The vote. Lent until a member's protocols change. */
struct bytes protocols_select(struct classic_group *classic);

/* consumers.c: what the coordinator reads in the bytes of groups of type "consumer". */

void consumers_read_topics(struct classic_group *classic);
void consumers_forget_topics(struct classic_group *classic);
/* Why a member of a settled group joins again with these. */
struct trigger consumers_explain_rejoin(struct classic_member *member, struct arena *arena,
                                        const struct join_group_request *request);
/* These tell the history what one member still consumes as it joins, what it is assigned, and what
 * a leader has assigned to all. */
void consumers_note_join(struct classic_member *member);
void consumers_note_assignment(struct classic_member *member);
void consumers_review_assignment(struct classic_group *classic);

/* rebalance.c */

void classic_enter(struct classic_group *classic, enum classic_state state);
/* Starts a rebalance, or adds the trigger to the one that is being prepared. It waits for
 * classic_advance(), so members can be dropped or parked between the two. */
void classic_trigger(struct classic_group *classic, const struct trigger *trigger);
void classic_advance(struct classic_group *classic);
/* After a deadline: everyone's having joined ends the wait even within the initial delay. */
void classic_advance_now(struct classic_group *classic);
/* After a coordinator move: the present phase gets its whole time again. */
void classic_restart_phase(struct classic_group *classic);

/* join.c, sync.c and heartbeat.c */

enum reply classic_join(struct group *group, struct exchange *exchange,
                        const struct join_group_request *request);
/* Answers the member's parked join, if it has one: with the generation, or with an error. */
void classic_answer_join(struct classic_member *member, enum kafka_error error);

enum reply classic_sync(struct group *group, struct exchange *exchange,
                        const struct sync_group_request *request);
void classic_fill_sync(struct classic_member *member, struct sync_group_response *response,
                       enum kafka_error error);
/* Gives whether there was one to answer. */
bool classic_answer_sync(struct classic_member *member, enum kafka_error error);
/* Clears every assignment, and fails each parked sync. */
void classic_abandon_assignment(struct classic_group *classic, enum kafka_error error);

enum reply classic_heartbeat(struct group *group, struct exchange *exchange,
                             const struct heartbeat_request *request);

/* holds.c. The first two give whether they took the exchange, which the third answers. */

bool hold_heartbeat(struct classic_member *member, struct exchange *exchange);
bool hold_sync(struct classic_member *member, struct exchange *exchange);
void hold_release(struct classic_member *member, enum kafka_error error);

/* records.c. The first three commit the store, and give false if the disk is full. */

/* Records an empty group, in place of an empty one of another type if `replaced` is not NULL. */
bool classic_create(struct groups *groups, struct group *replaced, struct bytes id);
bool classic_store(struct classic_group *classic);
/* Records a static member's new id, timeouts and metadata. */
bool classic_store_restart(struct classic_member *member);
void classic_stage_removal(struct group *group);
