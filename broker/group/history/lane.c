#include "broker/group/history/lane.h"

#include <inttypes.h>

#include "broker/base/findings.h"
#include "broker/group/history/rebalances.h"

enum {
    MOST_DEPARTED = 100,
    HEARTBEAT_JITTER_MS = 500,
};

const char *activity_name(enum activity activity)
{
    return (const char *[]){"waiting", "consuming", "silent"}[activity];
}

static int64_t now_of(const struct member_lane *lane)
{
    return lane->history->env->clock->now_ms;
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

    add_period(lane, lane->is_paused ? ACTIVITY_SILENT : activity, now_of(lane));
}

struct member_lane *lane_of(struct member *member)
{
    if (member->lane == NULL) {
        struct member_lane *lane = xcalloc(1, sizeof *lane);
        lane->history = history_of(member->group);
        lane->member = member;
        lane->joined_ms = lane->history->env->clock->real_ms;
        lane_refer(&member->lane, lane);
        lane_refresh(lane);
    }
    return member->lane;
}

static void forget_identity(struct member_lane *lane)
{
    if (lane->identity != NULL)
        identity_free(lane->identity);
    free(lane->identity);
    lane->identity = NULL;
}

void lane_refer(struct member_lane **reference, struct member_lane *lane)
{
    struct member_lane *old = *reference;

    if (lane != NULL)
        lane->references++;
    *reference = lane;
    if (old != NULL && --old->references == 0) {
        forget_identity(old);
        peer_hold(&old->possibly_late, NULL);
        free(old->periods);
        free(old);
    }
}

struct member_lane *lane_detach(struct member *member)
{
    struct member_lane *lane = member->lane;

    lane->identity = xmalloc(sizeof *lane->identity);
    *lane->identity = identity_dup(&member->identity);
    lane->member = NULL;
    member->lane = NULL;
    return lane;
}

void lane_attach(struct member_lane *lane, struct member *member)
{
    forget_identity(lane);
    lane->member = member;
    member->lane = lane;
}

void lane_retire(struct member_lane *lane, int64_t stopped_ms)
{
    struct history *history = lane->history;

    holdings_stop_all(lane, stopped_ms);
    history->unknown_holders -= lane->holds_unknown;
    lane->left_ms = now_of(lane);
    DL_APPEND(history->departed, lane);
    if (++history->departed_count > MOST_DEPARTED) {
        struct member_lane *oldest = history->departed;
        DL_DELETE(history->departed, oldest);
        history->departed_count--;
        lane_refer(&oldest, NULL);
    }
}

int64_t lane_silent_since_ms(const struct member_lane *lane)
{
    const struct member *member = lane->member;

    if (member == NULL)
        return 0;
    if (member->peer != NULL && !peer_is_present(member->peer))
        return MAX(member->peer->absent_since_ms, member->heard_ms);
    bool is_overdue = lane->interval_ms > 0 && !lane->is_parked && !lane->was_held &&
                      now_of(lane) - member->heard_ms > 2 * lane->interval_ms + HEARTBEAT_JITTER_MS;
    return is_overdue ? member->heard_ms : 0;
}

/* Gives when it stopped: at its last sign of life, or else at `otherwise_ms`. */
static int64_t fall_silent(struct member_lane *lane, int64_t otherwise_ms)
{
    int64_t since_ms = lane_silent_since_ms(lane);

    since_ms = since_ms != 0 ? since_ms : otherwise_ms;
    if (since_ms < now_of(lane))
        add_period(lane, ACTIVITY_SILENT, since_ms);
    return since_ms;
}

void history_member_waits(struct member *member, bool waits)
{
    struct member_lane *lane = lane_of(member);

    history_add_loss(lane->history, lane->idle_share, lane->given_ms);
    lane->idle_share = 0;
    lane->is_parked = waits;
    lane->is_paused = false;
    lane->heartbeat_ms = 0;
    lane_refresh(lane);
}

static void note_interval(struct member *member, int64_t gap_ms)
{
    struct member_lane *lane = member->lane;
    int64_t usual_ms = MIN(gap_ms, lane->interval_ms);

    if (usual_ms > member->session_timeout_ms / 2 && !lane->was_held)
        findings_report(lane->history->env->findings, FINDING_SLOW_HEARTBEAT, member->group->id,
                        member->identity.client_id,
                        "Its heartbeats come %" PRId64 " ms apart, and its session lasts %d ms.",
                        usual_ms, member->session_timeout_ms);
    lane->interval_ms = (int32_t)MIN(gap_ms, INT32_MAX / 4);
}

void history_member_heartbeat(struct member *member)
{
    struct member_lane *lane = lane_of(member);
    int64_t real_ms = lane->history->env->clock->real_ms;
    int64_t silent_since_ms = lane_silent_since_ms(lane);

    if (silent_since_ms != 0 || lane->is_paused) {
        add_period(lane, ACTIVITY_SILENT, silent_since_ms);
        lane->is_paused = false;
        lane_refresh(lane);
    }
    if (lane->heartbeat_ms != 0)
        note_interval(member, real_ms - lane->heartbeat_ms);
    lane->heartbeat_ms = real_ms;
    lane->was_held = false;
}

void history_heartbeat_held(struct member *member)
{
    member->lane->was_held = true;
}

int32_t history_heartbeat_interval_ms(const struct member *member)
{
    return member->lane != NULL ? member->lane->interval_ms : 0;
}

void history_member_paused(struct member *member)
{
    struct member_lane *lane = lane_of(member);

    holdings_stop_all(lane, fall_silent(lane, now_of(lane)));
    lane->is_paused = true;
    lane->heartbeat_ms = 0;
    lane_refresh(lane);
}

static void report_departure(const struct member *member, enum rebalance_cause cause)
{
    const struct group *group = member->group;
    const struct member_identity *who = &member->identity;
    struct findings *findings = group->groups->env->findings;

    /* A static member is meant to go without leaving. */
    if (cause == CAUSE_SESSION_EXPIRY && !member_is_static(member))
        findings_report(findings, FINDING_VANISHED_MEMBER, group->id, who->client_id,
                        "Member %.*s sent nothing for its whole session of %d ms, and never left.",
                        BYTES_ARGS(who->id), member->session_timeout_ms);
    if (cause == CAUSE_REBALANCE_TIMEOUT && peer_is_present(member->peer))
        findings_report(findings, FINDING_POLL_INTERVAL_EXCEEDED, group->id, who->client_id,
                        "Member %.*s stayed connected, but kept a rebalance waiting for %d ms.",
                        BYTES_ARGS(who->id), member->rebalance_timeout_ms);
}

void history_member_left(struct member *member, enum rebalance_cause cause)
{
    if (!member->group->groups->is_started)
        return;
    struct member_lane *lane = lane_of(member);
    bool has_expired = cause == CAUSE_SESSION_EXPIRY;
    bool is_late = cause == CAUSE_REBALANCE_TIMEOUT || cause == CAUSE_SYNC_TIMEOUT;
    int64_t stopped_ms = fall_silent(lane, has_expired ? member->heard_ms : now_of(lane));

    lane->history->noticed_after_ms = has_expired ? now_of(lane) - member->heard_ms
                                      : is_late   ? MAX(member->rebalance_timeout_ms, 0)
                                                  : 0;
    if (has_expired || is_late)
        skip_report_add(member->group->groups->env, rebalance_cause_name(cause), member->group->id,
                        member->identity.id);
    report_departure(member, cause);
    if (cause == CAUSE_LEAVE &&
        lane->history->env->clock->real_ms - lane->joined_ms >= member->rebalance_timeout_ms)
        peer_hold(&lane->possibly_late, member->peer);
    lane_retire(lane_detach(member), stopped_ms);
}

/* A client that is not polled leaves, mostly giving no reason, and comes back at the next poll. */
void history_member_connected(const struct member *member)
{
    const struct history *history = member->group->history;
    struct member_lane *lane;

    DL_FOREACH (history != NULL && member->peer != NULL ? history->departed : NULL, lane) {
        if (lane->possibly_late != member->peer)
            continue;
        peer_hold(&lane->possibly_late, NULL);
        findings_report(history->env->findings, FINDING_POLL_INTERVAL_EXCEEDED, member->group->id,
                        member->identity.client_id,
                        "Member %.*s left, and joined again on the same connection %" PRId64
                        " ms later, as a client does when it is polled late.",
                        BYTES_ARGS(lane->identity->id), now_of(lane) - lane->left_ms);
    }
}

void history_instance_fenced(struct group *group, struct bytes instance_id, struct bytes client_id)
{
    findings_report(group->groups->env->findings, FINDING_SHARED_INSTANCE_ID, group->id, client_id,
                    "Two running processes used the instance id %.*s, and one was refused.",
                    BYTES_ARGS(instance_id));
}
