/* A group's history as it is kept. Outside this folder, only read it. All times are state time. */
#pragma once

#include "broker/group/history/history.h"
#include "broker/group/history/lane.h"
#include "protocol/support/buffer.h"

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
    int64_t joined_ms; /* These three are 0 until it gets there. */
    int64_t ended_ms;
    int64_t first_commit_ms;
    struct member_lane *slowest;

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
    int64_t noticed_after_ms; /* Of the member that just left, for its trigger. */

    struct held_topic *topics;
    struct held_topic *latest_topic;
    uint32_t stamp;
    uint32_t assignment_stamp; /* 0 except while a leader's assignment comes in. */
    bool expects_second_round;
    int32_t unknown_holders;
    size_t change_count;

    struct member_lane *departed; /* The latest few, oldest first. */
    int32_t departed_count;
};

struct history *history_of(struct group *group);

/* NULL if there is none. */
static inline struct rebalance *history_latest(const struct history *history)
{
    return history != NULL && history->rebalances != NULL ? history->rebalances->prev : NULL;
}

/* Both are charged to the latest rebalance. */
void history_add_loss(struct history *history, double share, int64_t since_ms);
void history_add_move(struct history *history);

/* holdings.c */

/* NULL if no member has held it. */
struct holding *holdings_find(struct history *history, struct bytes topic, int32_t index);
/* Everything that the lane holds stands still from then on. */
void holdings_stop_all(struct member_lane *lane, int64_t stopped_ms);
/* Notes in the rebalance what it changed. Gives the number of partitions that are held, or -1 if
 * some are on their way to another member. */
int32_t holdings_settle(struct history *history, struct rebalance *rebalance);
void holdings_drop_changes(struct history *history, struct rebalance *rebalance);
void holdings_free(struct history *history);

/* sentences.c */

/* Such as "billing-2 left, saying ...". Clients' text goes in as it is. */
void describe_trigger(struct buffer *text, const struct kept_trigger *trigger);
/* How it went, in whole sentences. */
void describe_course(struct buffer *text, const struct rebalance *rebalance);
/* Its generation, every trigger and its course. */
void describe_rebalance(struct buffer *text, const struct rebalance *rebalance);
/* Accepts NULL. */
void describe_totals(struct buffer *text, const struct history *history);
/* Such as "12 ms" or "45.0 s". */
void describe_duration(struct buffer *text, int64_t ms);
const char *outcome_name(enum outcome outcome);
