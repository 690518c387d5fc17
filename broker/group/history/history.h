/* A group's history as it is kept. Outside this folder, only read it. All times are state time. */
#pragma once

#include "broker/group/history/lane.h"
#include "protocol/support/buffer.h"

/* Since the start, for one group or for all. */
struct rebalance_totals {
    int64_t by_cause[CAUSE_COUNT];
    int64_t begun;
    int64_t finished;
    int64_t interrupted; /* Another began before it could finish. */
    int64_t duration_ms; /* Of the finished ones. */
    int64_t partitions_moved;
    double member_seconds_lost;
    int64_t latest_ms; /* When one last began or ended; 0 if none has. */
};

enum outcome {
    OUTCOME_OPEN,
    OUTCOME_STABLE,
    OUTCOME_EMPTY,
    OUTCOME_INTERRUPTED,
    OUTCOME_NO_REBALANCE,
};

enum {
    MOST_TRIGGERS = 8
};

/* It owns its texts, which may be null. */
struct kept_trigger {
    enum rebalance_cause cause;
    struct bytes name;
    struct bytes member_id;
    struct bytes client_id;
    struct bytes client_reason;
    struct bytes detail;
    int64_t silent_ms; /* How long the member had been silent or late. */
};

/* A partition whose holder a rebalance changed. The present holders and these give all others. */
struct change {
    struct held_partition partition;
    struct member_lane *from; /* NULL for nobody. */
};

struct rebalance {
    enum outcome outcome;
    int32_t generation; /* The one it led to. */
    int32_t member_count;
    int32_t trigger_count; /* Only the first MOST_TRIGGERS are kept. */
    struct kept_trigger *triggers;

    int64_t started_ms;
    int64_t ended_ms; /* 0 while it is open. */
    /* Each is -1 until it is over. They leave out time that was skipped with nobody absent. */
    int64_t join_ms, sync_ms, first_commit_ms;
    int64_t phase_from_ms; /* What the next of those counts from. */
    int64_t started_real_ms;
    struct member_lane *slowest;
    int64_t slowest_ms;
    bool slowest_is_gone; /* It left, or was removed, while it was awaited. */

    bool partitions_unknown;
    int32_t partitions_moved;
    /* A member counts as one, split evenly over the partitions that it held. */
    double member_seconds_lost;
    struct buffer changes; /* Of struct change. */
    bool changes_dropped;

    struct rebalance *prev, *next;
};

struct holding {
    struct member_lane *holder;
    struct member_lane *stopped_by; /* Who held it last, while it stands still. */
    struct member_lane *settled;    /* Who held it when the last rebalance ended. */
    int64_t stopped_ms;
    float share;
    uint32_t stamp; /* Of the call that last gave it to a member, or took it away. */
};

struct held_topic {
    struct bytes name;
    struct holding *partitions;
    int32_t count;
    uint32_t references; /* Each struct held_partition is one. */
    uint32_t position;   /* In the map, counting from 0. */
    UT_hash_handle by_name;
};

struct history {
    struct group *group;
    const struct env *env;
    struct rebalance *rebalances; /* Oldest first. */
    int32_t rebalance_count;
    struct rebalance_totals totals;
    struct rebalance_totals *all_totals; /* Of every group. */
    int64_t latest_event_ms;

    struct held_topic *topics;
    struct held_topic *latest_topic;
    uint32_t stamp;
    uint32_t assignment_stamp; /* 0 except while a leader's assignment comes in. */
    int32_t unknown_holders;
    size_t change_count;

    struct plain_name *plain_names;
    int32_t numbered_count;
    struct departure *departures; /* The latest few, oldest first. */
    int32_t departure_count;
};

/* Makes the lane if need be, and names it for good: by a client id that is neither a library's
 * default nor another member's name, or else by its instance id, or else as in "rdkafka#2". */
struct member_lane *history_lane(struct history *history, struct member *member);
/* Parts the lane from its member, which is leaving. */
struct departure *history_depart(struct history *history, struct member *member);
/* Of a member or one that left lately; NULL if there is none. */
struct member_lane *history_find_lane(struct history *history, struct bytes member_id);
/* Falls back on the client id, before the member has a lane. */
struct bytes history_member_name(const struct member *member);

/* Both give NULL if there is none, and accept NULL. */
static inline struct rebalance *history_latest(const struct history *history)
{
    return history != NULL && history->rebalances != NULL ? history->rebalances->prev : NULL;
}

static inline struct rebalance *history_open_rebalance(const struct history *history)
{
    struct rebalance *latest = history_latest(history);
    return latest != NULL && latest->outcome == OUTCOME_OPEN ? latest : NULL;
}

static inline int64_t rebalance_duration_ms(const struct rebalance *rebalance)
{
    return rebalance->join_ms + MAX(rebalance->sync_ms, 0);
}

struct rebalance_totals history_totals(const struct group *group);
/* Both are charged to the latest rebalance. */
void history_add_loss(struct history *history, double share, int64_t since_ms);
void history_add_move(struct history *history);
