/* The registry of groups, and what each type of group must do. */
#pragma once

#include "broker/base/exchange.h"
#include "broker/cluster/cluster.h"
#include "broker/group/events.h"
#include "protocol/messages/heartbeat.msg.h"
#include "protocol/messages/join_group.msg.h"
#include "protocol/messages/leave_group.msg.h"
#include "protocol/messages/sync_group.msg.h"

struct groups {
    const struct env *env;
    struct cluster *cluster;
    const struct group_type *plain_type; /* Of a group that has only offsets. */
    struct group *by_id;                 /* Oldest first: see FOR_EACH_GROUP. */
    struct offset_store *offset_store;
    struct group_listener *listeners;
    bool is_started; /* False during recovery. */

    int32_t member_count;
    int32_t pending_id_count;
    int64_t metadata_bytes;

    struct timer expiry_timer; /* Looks for old offsets and empty groups while any group exists. */
    struct cluster_listener cluster_listener;
};

/* It keeps its address and offsets when it changes type. No apply function frees one. */
struct group {
    struct bytes id;
    struct groups *groups;
    const struct group_type *type;
    void *body; /* The type's own state. */
    struct member *members;
    struct instance *instances;
    struct topic_offsets *offsets;
    struct history *history; /* These two belong to listeners. */
    struct read_topic *read_topics;
    UT_hash_handle by_id;
};

enum {
    OFFSETS_AGE_FROM_COMMIT = -1,
    OFFSETS_DO_NOT_AGE = -2
};

/* All of it is lent until the group next changes. */
struct group_summary {
    const char *state; /* As Kafka spells it. */
    bool is_empty;
    bool expects_second_round; /* Members are giving up partitions, and will rejoin. */
    int32_t generation;        /* Or the group epoch. */
    struct bytes protocol_type;
    struct bytes protocol;       /* The assignor; null if there is none yet. */
    const struct member *leader; /* Or NULL. */
    int64_t offsets_age_from_ms; /* For topics that it does not subscribe to. */
};

/* Who commits, as the request says. */
struct committer {
    struct bytes member_id;
    struct bytes instance_id;
    int32_t generation;
    int16_t version;
    bool is_transactional;
    struct peer *peer;
};

/* What a rebalance still needs. */
struct awaited {
    const char *action;  /* Such as "rejoin" or "revoke partitions"; NULL for nothing. */
    int64_t deadline_ms; /* In state time; 0 if only a session limits it. */
};

/* For a type whose groups commit offsets. */
struct offset_rules {
    /* Sets *member to the committer, if it is one. */
    enum kafka_error (*check_commit)(struct group *group, const struct committer *committer,
                                     struct member **member);
    /* Optional. Asked about each partition that a member commits; an error fails the request. */
    enum kafka_error (*check_partition_commit)(const struct member *member,
                                               const struct committer *committer,
                                               const struct partition *partition);
    /* Optional. */
    enum kafka_error (*check_fetch)(const struct group *group, struct bytes member_id,
                                    int32_t epoch);
};

/* For a type that serves classic members. Each fills in exchange->response. The group id, the
 * coordinator and the session timeout have been checked, and a version 0 join has its rebalance
 * timeout. Only classic groups see a join or a sync while they are empty. */
struct classic_api {
    enum reply (*join)(struct group *group, struct exchange *exchange,
                       const struct join_group_request *request);
    enum reply (*sync)(struct group *group, struct exchange *exchange,
                       const struct sync_group_request *request);
    enum reply (*heartbeat)(struct group *group, struct exchange *exchange,
                            const struct heartbeat_request *request);
    /* In every version, the response already lists the request's members, with no errors. */
    void (*leave)(struct group *group, const struct leave_group_request *request,
                  struct leave_group_response *response);
};

/* A row of the table in coordinator.c. Those marked optional may be NULL. */
struct group_type {
    const char *name;                        /* As ListGroups shows it. */
    bool shares_partitions;                  /* A partition may have many holders. */
    const struct offset_rules *offset_rules; /* Optional. */
    const struct classic_api *classic_api;   /* Optional. */

    void (*register_records)(struct groups *groups);
    void *(*new_body)(struct group *group);
    /* After recovery, starts its deadlines. False if nothing of the group was recorded. */
    bool (*resume)(struct group *group);
    /* Stages a removal of each of the type's records. Their apply calls group_clear_type(). */
    void (*stage_removal)(struct group *group);
    /* Frees the body and every member, stops their timers, and answers what is parked. */
    void (*free)(struct group *group, enum kafka_error parked_error);

    struct group_summary (*summarize)(const struct group *group);
    bool (*subscribes_to)(const struct group *group, struct bytes topic);
    /* Those that exist and are known, perhaps with repeats. */
    struct topic_array (*topics_of)(const struct group *group, struct arena *arena);
    /* What the member consumes now, of the partitions that exist. Null if that cannot be read. */
    struct partition_array (*partitions_of)(const struct member *member, struct arena *arena);
    struct awaited (*awaits)(const struct member *member);
    /* Optional. What it waits for that is not a member. The action completes "waits for". */
    struct awaited (*awaits_newcomers)(const struct group *group);

    /* With CAUSE_SESSION_EXPIRY when its session timer fires, or CAUSE_FORCED. Both give false,
     * having changed nothing, if the disk is full; an expiry is then tried again. */
    bool (*expire_member)(struct member *member, enum rebalance_cause cause);
    bool (*force_rebalance)(struct group *group); /* Never called on an empty group. */
    /* Optional. Every session has been renewed already. */
    void (*coordinator_moved)(struct group *group);
};

/* The body must not free the group. */
#define FOR_EACH_GROUP(each, groups)                                                               \
    for (struct group *each = (groups)->by_id; each != NULL; each = each->by_id.next)

/* Such as GROUP_EMIT(group, EVENT_GENERATION_CHOSEN, .generation = 7). */
#define GROUP_EMIT(from, ...)                                                                      \
    group_emit(&(struct group_event){.group = (from), .kind = __VA_ARGS__})

static inline void group_emit(const struct group_event *event)
{
    struct group_listener *listener;

    DL_FOREACH (event->group->groups->listeners, listener) {
        if (listener->kinds & EVENT_BIT(event->kind))
            listener->hear(listener, event);
    }
}

struct group *groups_find(const struct groups *groups, struct bytes id);
/* Finds the group, or adds it as an empty one of the plain type, with no record. */
struct group *groups_require(struct groups *groups, struct bytes id);
/* Starts the expiry timer, if it should be running. */
void groups_watch_expiry(struct groups *groups);

/* Ask these before a request adds one. Each logs a refusal, which is GROUP_MAX_SIZE_REACHED. */
bool groups_admit_group(struct groups *groups);
bool groups_admit_member(struct groups *groups);
bool groups_admit_metadata(struct groups *groups, int64_t extra_bytes);

/* Without one nobody can be heard, so no deadline counts. The next starts each of them afresh. */
bool group_has_coordinator(const struct group *group);
/* False while the group's partition of __consumer_offsets has too few replicas in sync. */
bool groups_can_write(const struct groups *groups, struct bytes id);

/* Gives it a new, empty body. What the old one has parked gets REBALANCE_IN_PROGRESS. */
void group_set_type(struct group *group, const struct group_type *type);
/* If the group has this type, makes it a plain one with no record. Accepts NULL. */
void group_clear_type(struct group *group, const struct group_type *type);

static inline struct group_summary group_summarize(const struct group *group)
{
    return group->type->summarize(group);
}
