#include "broker/group/history/listener.h"

#include "broker/base/findings.h"
#include "broker/group/history/holdings.h"
#include "broker/group/history/mistakes.h"
#include "broker/group/history/rebalances.h"

static void note_heartbeat(struct member_lane *lane)
{
    if (lane_silent_since_ms(lane) != 0 || lane->is_paused) {
        lane_fall_silent(lane, 0);
        lane->is_paused = false;
        lane_refresh(lane);
    }
    mistakes_check_heartbeat(lane->member);
}

static void note_waiting(struct member_lane *lane, bool waits)
{
    history_add_loss(lane->history, lane->idle_share, lane->given_ms);
    lane->idle_share = 0;
    lane->is_parked = waits;
    lane->is_paused = false;
    lane_refresh(lane);
}

static void note_pause(struct member_lane *lane)
{
    holdings_stop_all(lane, lane_fall_silent(lane, lane->clock->now_ms));
    lane->is_paused = true;
    lane_refresh(lane);
}

static void note_departure(struct member_lane *lane, struct member *member,
                           enum rebalance_cause cause)
{
    bool is_late = cause == CAUSE_REBALANCE_TIMEOUT || cause == CAUSE_SYNC_TIMEOUT;
    int64_t now_ms = lane->clock->now_ms;
    int64_t unheard_ms = cause == CAUSE_SESSION_EXPIRY ? member->session_timeout_ms : 0;
    int64_t stopped_ms = lane_fall_silent(lane, now_ms - unheard_ms);

    /* One that leaves, or was lost, as soon as it is asked kept nobody waiting. */
    if (cause != CAUSE_LEAVE && member->group->type->awaits(member).action != NULL)
        rebalances_stop_awaiting(lane, true);
    holdings_stop_all(lane, stopped_ms);

    struct departure *departure = history_depart(lane->history, member);
    departure->silent_ms = is_late          ? MAX(member->rebalance_timeout_ms, 0)
                           : unheard_ms > 0 ? MAX(unheard_ms, now_ms - stopped_ms)
                                            : 0;
    mistakes_check_departure(member, cause, departure);
}

/* What follows the group's last deadline in a skip is time that live members would not have taken,
 * unless it still waits for one that is absent. */
static void excuse_skip(struct history *history, int64_t ms)
{
    const struct group *group = history->group;
    struct rebalance *latest = history_latest(history);

    if (latest == NULL)
        return;
    FOR_EACH_MEMBER (member, group) {
        if (!peer_is_present(member->peer) && group->type->awaits(member).action != NULL)
            return;
    }
    ms = MIN(ms, history->env->clock->now_ms - history->latest_event_ms);
    latest->phase_from_ms += ms;
    holdings_excuse(history, ms);
}

static void free_history(struct history *history)
{
    FOR_EACH_MEMBER (member, history->group) {
        if (member->lane != NULL)
            history_depart(history, member);
    }
    rebalances_free(history);
    holdings_free(history);
    while (history->departures != NULL) {
        struct departure *oldest = history->departures;
        DL_DELETE(history->departures, oldest);
        lane_refer(&oldest->lane, NULL);
    }
    history->group->history = NULL;
    free(history);
}

static void hear_of_member(struct member_lane *lane, const struct group_event *event)
{
    switch (event->kind) {
    case EVENT_MEMBER_HEARTBEAT:
        note_heartbeat(lane);
        break;
    case EVENT_MEMBER_COMMITTED:
        rebalances_note_commit(lane->history);
        mistakes_check_commit(lane, event->offsets);
        break;
    case EVENT_MEMBER_CONNECTED:
        mistakes_check_connection(lane->history, event->member);
        break;
    case EVENT_MEMBER_WAITING:
    case EVENT_MEMBER_RESUMED:
        note_waiting(lane, event->kind == EVENT_MEMBER_WAITING);
        break;
    case EVENT_MEMBER_READY:
        rebalances_stop_awaiting(lane, false);
        break;
    case EVENT_MEMBER_ASSIGNED:
        holdings_assign(lane, event->partitions);
        break;
    case EVENT_MEMBER_KEPT:
        holdings_keep(lane, event->partitions);
        break;
    case EVENT_MEMBER_PAUSED:
        note_pause(lane);
        break;
    case EVENT_MEMBER_MOVED:
        lane->member = event->member;
        break;
    case EVENT_MEMBER_LEFT:
        note_departure(lane, event->member, event->cause);
        break;
    default:
        break;
    }
}

static void hear_of_group(struct history *history, const struct group_event *event)
{
    switch (event->kind) {
    case EVENT_REBALANCE_BEGAN:
        rebalances_begin(history, event->generation, event->trigger);
        break;
    case EVENT_REBALANCE_WIDENED:
        rebalances_widen(history, event->trigger);
        break;
    case EVENT_REBALANCE_AVOIDED:
        rebalances_avoid(history, event->trigger);
        break;
    case EVENT_GENERATION_CHOSEN:
        rebalances_choose_generation(history, event->generation);
        break;
    case EVENT_LEADER_ASSIGNING:
        history->assignment_stamp = ++history->stamp;
        break;
    case EVENT_LEADER_ASSIGNED:
        mistakes_check_assignment(history, event->terms);
        break;
    case EVENT_GROUP_SETTLED:
        rebalances_end(history);
        break;
    case EVENT_INSTANCE_FENCED:
        findings_report(history->env->findings, FINDING_SHARED_INSTANCE_ID, history->group->id,
                        event->refused->client_id,
                        "Two running processes used the instance id %.*s, and one was refused.",
                        BYTES_ARGS(event->refused->instance_id));
        break;
    case EVENT_TIME_SKIPPED:
        excuse_skip(history, event->ms);
        break;
    case EVENT_GROUP_FREED:
        free_history(history);
        return;
    default:
        break;
    }
    history->latest_event_ms = history->env->clock->now_ms;
}

/* A group that has never had a member has no history. */
static void hear(struct group_listener *listener, const struct group_event *event)
{
    struct group *group = event->group;

    if (group->history == NULL) {
        if (event->kind == EVENT_GROUP_FREED || event->kind == EVENT_TIME_SKIPPED)
            return;
        group->history = xmalloc(sizeof *group->history);
        *group->history = (struct history){
            group, group->groups->env,
            .all_totals = &CONTAINER_OF(listener, struct historian, listener)->totals};
    }
    if (event->member != NULL)
        hear_of_member(history_lane(group->history, event->member), event);
    else
        hear_of_group(group->history, event);
}

struct historian *historian_new(struct groups *groups)
{
    struct historian *historian = xmalloc(sizeof *historian);

    *historian = (struct historian){{~EVENT_BIT(EVENT_GROUP_CHANGED), hear}};
    DL_APPEND(groups->listeners, &historian->listener);
    return historian;
}
