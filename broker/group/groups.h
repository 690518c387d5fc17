/* The group coordinator's core: the registry of groups, and what each type of group must do. */
#pragma once

#include "broker/base/exchange.h"
#include "broker/base/time_skips.h"
#include "broker/cluster/cluster.h"
#include "broker/group/causes.h"
#include "protocol/messages/heartbeat.msg.h"
#include "protocol/messages/join_group.msg.h"
#include "protocol/messages/leave_group.msg.h"
#include "protocol/messages/sync_group.msg.h"

struct member;

struct groups {
    const struct env *env;
    struct cluster *cluster;
    struct group *by_id; /* Oldest first: see FOR_EACH_GROUP. */
    struct offset_store *offset_store;
    struct rebalance_totals rebalance_totals;
    bool is_started; /* False during recovery. */

    int32_t member_count;
    int32_t pending_id_count;
    int64_t metadata_bytes;
    int64_t next_limit_warning_ms;

    struct group_watcher *watchers;
    struct handover *handovers;
    struct timer handover_timer;
    struct cluster_listener listener;
};

/* It keeps its address, offsets and history when it changes type. No apply function frees one. */
struct group {
    struct bytes id;
    struct groups *groups;
    const struct group_ops *ops;
    void *body; /* The type's own state. */
    struct member *members;
    struct instance *instances;
    struct topic_offsets *offsets;
    struct history *history; /* NULL until it has had a member. */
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
    int32_t generation; /* Or the group epoch. */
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

/* What a rebalance still needs from one member. */
struct awaited {
    const char *action; /* Such as "rejoin" or "revoke partitions"; NULL for nothing. */
    int64_t
        deadline_ms; /* Its rebalance timeout, in state time; 0 if only its session limits it. */
};

/* Those marked optional may be NULL. */
struct group_ops {
    const char *type; /* As ListGroups shows it. */
    struct group_summary (*summarize)(const struct group *group);
    bool (*subscribes_to)(const struct group *group, struct bytes topic);
    /* Stages a removal of each of the type's records. Their apply calls group_clear_type(). */
    void (*stage_removal)(struct group *group);
    /* Frees the body and every member, stops their timers, and answers what is parked. */
    void (*free)(struct group *group, enum kafka_error parked_error);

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

    /* The classic protocol. Each fills in exchange->response. The group id, the coordinator and the
     * session timeout have been checked, and a version 0 join has its rebalance timeout. Only
     * classic groups see a join or a sync while they are empty. */
    enum reply (*join)(struct group *group, struct exchange *exchange,
                       const struct join_group_request *request);
    enum reply (*sync)(struct group *group, struct exchange *exchange,
                       const struct sync_group_request *request);
    enum reply (*heartbeat)(struct group *group, struct exchange *exchange,
                            const struct heartbeat_request *request);
    /* In every version, the response already lists the request's members, with no errors. */
    void (*leave)(struct group *group, const struct leave_group_request *request,
                  struct leave_group_response *response);

    /* With CAUSE_SESSION_EXPIRY when its session timer fires, or CAUSE_FORCED. Both give false,
     * having changed nothing, if the disk is full; an expiry is then tried again. */
    bool (*expire_member)(struct member *member, enum rebalance_cause cause);
    bool (*force_rebalance)(struct group *group); /* Never called on an empty group. */
    struct awaited (*awaits)(const struct member *member);

    /* Optional. Time is about to be skipped: spare the type's own deadlines. See member_spare(). */
    void (*spare)(struct group *group, int64_t ms);
    /* Optional. Every session has been renewed already. */
    void (*coordinator_moved)(struct group *group);
};

/* The body must not free the group. */
#define FOR_EACH_GROUP(each, groups)                                                               \
    for (struct group *each = (groups)->by_id; each != NULL; each = each->by_id.next)

struct groups *groups_new(const struct env *env, struct cluster *cluster);
void groups_start(struct groups *groups);
void groups_free(struct groups *groups);

struct group *groups_find(const struct groups *groups, struct bytes id);
/* Finds the group, or adds it as an empty classic one with no record. */
struct group *groups_require(struct groups *groups, struct bytes id);
/* Removes an empty group with its offsets, and frees it. False if the disk is full. */
bool group_delete(struct group *group);

/* Ask these before a request adds one. Each logs a refusal, which is GROUP_MAX_SIZE_REACHED. */
bool groups_admit_group(struct groups *groups);
bool groups_admit_member(struct groups *groups);
bool groups_admit_metadata(struct groups *groups, int64_t extra_bytes);
/* Whether `wanted` is within `limit`; if not, logs which setting to raise. */
bool groups_admit(struct groups *groups, int64_t wanted, int64_t limit, const char *setting);

/* Without one nobody can be heard, so no deadline counts. The next starts each of them afresh. */
bool group_has_coordinator(const struct group *group);
/* False while the group's partition of __consumer_offsets has too few replicas in sync. */
bool group_can_write(const struct group *group);

/* Frees the present type's state first; what it has parked gets REBALANCE_IN_PROGRESS. */
void group_set_type(struct group *group, const struct group_ops *ops, void *body);
/* If the group has this type, makes it an empty classic one with no record. Accepts NULL. */
void group_clear_type(struct group *group, const struct group_ops *ops);

static inline struct group_summary group_summarize(const struct group *group)
{
    return group->ops->summarize(group);
}

/* Call these around clock_skip(). Members whose clients are present keep the time they have left,
 * and each deadline that fires is added to the report. */
void groups_begin_skip(struct groups *groups, int64_t ms);

/* Embed it, and keep it in the list groups->watchers. */
struct group_watcher {
    struct bytes group_id;
    /* Its state, members or offsets are changing. Look at them later, not during this call. */
    void (*changed)(struct group_watcher *watcher);
    struct group_watcher *prev, *next;
};

void group_notify_watchers(const struct group *group);
