#include "broker/group/history/rebalances.h"

#include "broker/base/findings.h"
#include "broker/group/history/holdings.h"
#include "broker/group/history/mistakes.h"
#include "broker/group/history/sentences.h"

enum {
    LONGEST_TEXT = 255,
    MOST_CHANGES = 16384, /* Older rebalances forget who held what, to stay under this. */
};

static void count_beginning(struct rebalance_totals *totals, const struct rebalance *rebalance)
{
    totals->by_cause[rebalance->triggers[0].cause]++;
    totals->begun++;
    totals->latest_ms = rebalance->started_ms;
}

static void count_ending(struct rebalance_totals *totals, const struct rebalance *rebalance)
{
    bool is_finished = rebalance->outcome != OUTCOME_INTERRUPTED;

    totals->interrupted += !is_finished;
    totals->finished += is_finished;
    totals->duration_ms += is_finished ? rebalance_duration_ms(rebalance) : 0;
    totals->latest_ms = rebalance->ended_ms;
}

static struct bytes keep_text(struct bytes text)
{
    text.size = MIN(text.size, LONGEST_TEXT);
    return text.size > 0 ? bytes_dup(text) : NULL_BYTES;
}

static void log_trigger(const struct history *history, const char *event, int32_t generation,
                        const struct kept_trigger *trigger)
{
    int32_t member_count = group_member_count(history->group);
    struct buffer text = {0};

    history_describe_trigger(&text, trigger);
    log_info(history->env->logger, "group %.*s: %s generation %d with %d %s: %.*s",
             BYTES_ARGS(history->group->id), event, generation, member_count,
             member_count == 1 ? "member" : "members", BYTES_ARGS(buffer_bytes(&text)));
    buffer_free(&text);
}

/* Members come and go by the thousand, and their own logs say so. */
static bool is_routine(enum rebalance_cause cause)
{
    return cause != CAUSE_SESSION_EXPIRY && cause != CAUSE_REBALANCE_TIMEOUT &&
           cause != CAUSE_SYNC_TIMEOUT && cause != CAUSE_FORCED;
}

/* It borrows its texts. */
static struct kept_trigger read_trigger(struct history *history, const struct trigger *trigger)
{
    const struct member_identity *who = trigger->who;
    struct kept_trigger kept = {trigger->cause, .client_reason = trigger->client_reason,
                                .detail = bytes_of(trigger->detail)};

    if (who == NULL)
        return kept;
    struct member_lane *lane = history_find_lane(history, who->id);
    kept.name = lane != NULL ? lane->name : who->id;
    kept.member_id = who->id;
    kept.client_id = who->client_id;
    if (lane == NULL || lane->departure == NULL)
        return kept;
    kept.silent_ms = lane->departure->silent_ms;
    kept.detail = bytes_of(lane->departure->excuse);
    if (trigger->cause == CAUSE_LEAVE && trigger->client_reason.size > 0)
        mistakes_check_leave_reason(lane, trigger->client_reason);
    return kept;
}

static void keep_trigger(struct history *history, struct rebalance *rebalance,
                         const struct trigger *trigger)
{
    struct kept_trigger kept = read_trigger(history, trigger);
    int32_t at = rebalance->trigger_count++;

    if (at > 0 && !is_routine(trigger->cause))
        log_trigger(history, "rebalance goes on to", rebalance->generation, &kept);
    if (at >= MOST_TRIGGERS)
        return;
    kept.name = keep_text(kept.name);
    kept.member_id = keep_text(kept.member_id);
    kept.client_id = keep_text(kept.client_id);
    kept.client_reason = keep_text(kept.client_reason);
    kept.detail = keep_text(kept.detail);
    rebalance->triggers = xrealloc(rebalance->triggers, (at + 1) * sizeof *rebalance->triggers);
    rebalance->triggers[at] = kept;
}

static void forget_oldest(struct history *history)
{
    struct rebalance *oldest = history->rebalances;

    for (int32_t i = 0; i < MIN(oldest->trigger_count, MOST_TRIGGERS); i++) {
        bytes_free(oldest->triggers[i].name);
        bytes_free(oldest->triggers[i].member_id);
        bytes_free(oldest->triggers[i].client_id);
        bytes_free(oldest->triggers[i].client_reason);
        bytes_free(oldest->triggers[i].detail);
    }
    holdings_drop_changes(history, oldest);
    lane_refer(&oldest->slowest, NULL);
    DL_DELETE(history->rebalances, oldest);
    history->rebalance_count--;
    free(oldest->triggers);
    free(oldest);
}

/* Whoever held the partitions when the history starts, as after a restart, held them before. */
static void settle_first_holders(struct history *history)
{
    for (struct held_topic *topic = history->topics; topic != NULL; topic = topic->by_name.next) {
        for (struct holding *each = topic->partitions; each < topic->partitions + topic->count;
             each++)
            lane_refer(&each->settled, each->holder != NULL ? each->holder : each->stopped_by);
    }
}

static struct rebalance *add_rebalance(struct history *history, int32_t generation,
                                       const struct trigger *trigger)
{
    struct rebalance *rebalance = xcalloc(1, sizeof *rebalance);

    if (history->rebalances == NULL)
        settle_first_holders(history);
    rebalance->generation = generation;
    rebalance->member_count = group_member_count(history->group);
    rebalance->started_ms = rebalance->phase_from_ms = history->env->clock->now_ms;
    rebalance->started_real_ms = history->env->clock->real_ms;
    rebalance->join_ms = rebalance->sync_ms = rebalance->first_commit_ms = -1;
    rebalance->partitions_unknown = history->unknown_holders > 0;
    keep_trigger(history, rebalance, trigger);
    DL_APPEND(history->rebalances, rebalance);
    if (++history->rebalance_count > history->env->settings->group_history_size)
        forget_oldest(history);
    return rebalance;
}

/* Gives how long the phase took, and starts the next. */
static int64_t end_phase(const struct history *history, struct rebalance *rebalance)
{
    int64_t taken_ms = history->env->clock->now_ms - rebalance->phase_from_ms;

    rebalance->phase_from_ms += taken_ms;
    return taken_ms;
}

static void close_rebalance(struct history *history, struct rebalance *rebalance,
                            enum outcome outcome)
{
    struct buffer text = {0};

    rebalance->outcome = outcome;
    rebalance->ended_ms = history->env->clock->now_ms;
    *(rebalance->join_ms < 0 ? &rebalance->join_ms : &rebalance->sync_ms) =
        end_phase(history, rebalance);
    history_describe_course(&text, rebalance);
    log_info(history->env->logger, "group %.*s: rebalance to generation %d ended. %.*s",
             BYTES_ARGS(history->group->id), rebalance->generation,
             BYTES_ARGS(buffer_bytes(&text)));
    buffer_free(&text);
    count_ending(&history->totals, rebalance);
    count_ending(history->all_totals, rebalance);
}

void rebalances_begin(struct history *history, int32_t generation, const struct trigger *trigger)
{
    struct rebalance *rebalance = history_open_rebalance(history);

    if (rebalance != NULL)
        close_rebalance(history, rebalance, OUTCOME_INTERRUPTED);
    rebalance = add_rebalance(history, generation + 1, trigger);
    count_beginning(&history->totals, rebalance);
    count_beginning(history->all_totals, rebalance);
    log_trigger(history, "rebalance started from", generation, rebalance->triggers);
    mistakes_check_for_loop(history);
}

void rebalances_widen(struct history *history, const struct trigger *trigger)
{
    struct rebalance *rebalance = history_open_rebalance(history);

    if (rebalance != NULL)
        keep_trigger(history, rebalance, trigger);
}

void rebalances_avoid(struct history *history, const struct trigger *trigger)
{
    if (history_open_rebalance(history) != NULL) {
        rebalances_widen(history, trigger);
        return;
    }
    struct rebalance *note =
        add_rebalance(history, group_summarize(history->group).generation, trigger);
    note->outcome = OUTCOME_NO_REBALANCE;
    note->ended_ms = note->started_ms;
    note->join_ms = note->sync_ms = 0;
    log_trigger(history, "stays in", note->generation, note->triggers);
}

void rebalances_choose_generation(struct history *history, int32_t generation)
{
    struct rebalance *rebalance = history_open_rebalance(history);

    if (rebalance == NULL)
        return;
    rebalance->generation = generation;
    rebalance->join_ms = MAX(rebalance->join_ms, 0) + end_phase(history, rebalance);
}

/* Skipped time counts only against a member that is absent. */
void rebalances_stop_awaiting(struct member_lane *lane, bool is_gone)
{
    struct rebalance *rebalance = history_open_rebalance(lane->history);

    if (rebalance == NULL)
        return;
    int64_t awaited_ms = peer_is_present(lane->member->peer)
                             ? lane->clock->real_ms - rebalance->started_real_ms
                             : lane->clock->now_ms - rebalance->started_ms;
    if (awaited_ms < rebalance->slowest_ms)
        return;
    lane_refer(&rebalance->slowest, lane);
    rebalance->slowest_ms = awaited_ms;
    rebalance->slowest_is_gone = is_gone;
}

void rebalances_note_commit(struct history *history)
{
    struct rebalance *latest = history_latest(history);

    if (latest != NULL && latest->first_commit_ms < 0 && latest->outcome != OUTCOME_OPEN)
        latest->first_commit_ms = end_phase(history, latest);
}

static void trim_changes(struct history *history)
{
    const struct rebalance *latest = history_latest(history);

    for (struct rebalance *each = history->rebalances;
         each != latest && history->change_count > MOST_CHANGES; each = each->next)
        holdings_drop_changes(history, each);
}

void rebalances_end(struct history *history)
{
    const struct group *group = history->group;
    struct rebalance *rebalance = history_open_rebalance(history);
    int32_t member_count = group_member_count(group);

    if (rebalance == NULL)
        return;
    int32_t held_count = holdings_settle(history, rebalance);
    trim_changes(history);
    rebalance->member_count = member_count;
    rebalance->partitions_unknown |= history->unknown_holders > 0;
    if (held_count > 0 && held_count < member_count && !rebalance->partitions_unknown)
        findings_report(history->env->findings, FINDING_IDLE_MEMBERS, group->id, NULL_BYTES,
                        "Generation %d has %d members for %d %s.", rebalance->generation,
                        member_count, held_count, held_count == 1 ? "partition" : "partitions");
    close_rebalance(history, rebalance, member_count > 0 ? OUTCOME_STABLE : OUTCOME_EMPTY);
}

void rebalances_free(struct history *history)
{
    while (history->rebalances != NULL)
        forget_oldest(history);
}
