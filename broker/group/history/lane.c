#include "broker/group/history/lane.h"

constexpr int64_t HEARTBEAT_JITTER_MS = 500;

const char *lane_activity_name(enum activity activity)
{
    return (const char *[]){"waiting", "consuming", "silent"}[activity];
}

static void add_period(struct member_lane *lane, enum activity activity, int64_t from_ms)
{
    if (lane->period_count > 0) {
        const struct period *last = &lane->periods[lane->period_count - 1];
        if (last->activity == activity)
            return;
        from_ms = MAX(from_ms, (int64_t)last->from_ms);
    }
    if (lane->period_count == MOST_PERIODS)
        memmove(lane->periods, lane->periods + 1, --lane->period_count * sizeof *lane->periods);
    else
        lane->periods = xrealloc(lane->periods, (lane->period_count + 1U) * sizeof *lane->periods);
    lane->periods[lane->period_count++] = (struct period){from_ms, activity};
}

void lane_refresh(struct member_lane *lane)
{
    bool has_work = lane->held_count > 0 || lane->holds_unknown;
    enum activity activity = has_work && !lane->is_parked ? ACTIVITY_CONSUMING : ACTIVITY_WAITING;

    add_period(lane, lane->is_paused ? ACTIVITY_SILENT : activity, lane->clock->now_ms);
}

void lane_refer(struct member_lane **reference, struct member_lane *lane)
{
    struct member_lane *old = *reference;

    if (lane != NULL)
        lane->references++;
    *reference = lane;
    if (old == NULL || --old->references > 0)
        return;
    if (old->departure != NULL) {
        member_identity_free(&old->departure->identity);
        peer_hold(&old->departure->possibly_late, NULL);
    }
    free(old->departure);
    free(old->held);
    free(old->periods);
    free(old);
}

int64_t lane_silent_since_ms(const struct member_lane *lane)
{
    const struct member *member = lane->member;

    if (member == NULL)
        return 0;
    if (member->peer != NULL && !peer_is_present(member->peer))
        return member->peer->absent_since_ms;
    const struct member_pulse *pulse = &member->pulse;
    int64_t silent_ms = lane->clock->real_ms - pulse->heard_ms;
    bool is_overdue = silent_ms > 2 * pulse->interval_ms + HEARTBEAT_JITTER_MS &&
                      pulse->interval_ms > 0 && !lane->is_parked && !pulse->is_held;
    return is_overdue ? lane->clock->now_ms - silent_ms : 0;
}

int64_t lane_fall_silent(struct member_lane *lane, int64_t otherwise_ms)
{
    int64_t since_ms = lane_silent_since_ms(lane);

    since_ms = since_ms != 0 ? since_ms : otherwise_ms;
    if (since_ms < lane->clock->now_ms)
        add_period(lane, ACTIVITY_SILENT, since_ms);
    return since_ms;
}
