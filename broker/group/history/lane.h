/* One member's line in the history. It outlives the member while anything refers to it. */
#pragma once

#include "broker/group/member.h"

enum activity {
    ACTIVITY_WAITING,
    ACTIVITY_CONSUMING,
    ACTIVITY_SILENT,
};

enum {
    MOST_PERIODS = 32
};

/* It lasts until the next. */
struct period {
    int64_t from_ms : 60;
    uint64_t activity : 4;
};

struct held_partition {
    struct held_topic *topic;
    int32_t index;
};

struct member_lane {
    uint32_t references;
    bool is_parked;
    bool is_paused;
    bool holds_unknown;
    uint8_t period_count;
    struct history *history;
    const struct clock *clock;
    struct bytes name;           /* See history_lane(). */
    const struct member *member; /* NULL once it has gone, */
    struct departure *departure; /* and this is set from then on. */
    int64_t joined_ms;           /* Real time. */
    struct period *periods;      /* The latest ones, oldest first. */

    /* What it was last given, by topic. Another lane may have taken some since. */
    struct held_partition *held;
    uint32_t held_count;
    /* How much of a member stood still until it got those, and still does while it is parked. */
    float idle_share;
    int64_t given_ms;
};

struct departure {
    struct member_lane *lane;
    struct member_identity identity;
    int64_t left_ms;
    int64_t silent_ms;          /* How long it had been silent or late. */
    const char *excuse;         /* Why that is no fault of its own, or NULL. */
    struct peer *possibly_late; /* Its connection, if it may have left for not being polled. */
    struct departure *prev, *next;
};

/* Makes *reference refer to `lane`, releasing what it referred to. Either may be NULL. */
void lane_refer(struct member_lane **reference, struct member_lane *lane);

static inline const struct member_identity *lane_identity(const struct member_lane *lane)
{
    return lane->member != NULL ? &lane->member->identity : &lane->departure->identity;
}

/* Starts a period if what the lane is doing has changed. */
void lane_refresh(struct member_lane *lane);
/* When a member that shows no sign of life fell silent; 0 if it shows one. */
int64_t lane_silent_since_ms(const struct member_lane *lane);
/* Gives when it stopped: at its last sign of life, or else at `otherwise_ms`. */
int64_t lane_fall_silent(struct member_lane *lane, int64_t otherwise_ms);
const char *lane_activity_name(enum activity activity);
