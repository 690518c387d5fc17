#include "broker/group/history/rebalances.h"

#include "broker/base/findings.h"

enum {
    LONGEST_TEXT = 255,
    MOST_CHANGES = 16384, /* Older rebalances forget who held what, to stay under this. */
    LOOP_LENGTH = 5,
    LOOP_SEARCH_LENGTH = 30,
    LOOP_WINDOW_MS = 300000,
};

struct history *history_of(struct group *group)
{
    if (group->history == NULL) {
        group->history = xcalloc(1, sizeof *group->history);
        group->history->group = group;
        group->history->env = group->groups->env;
    }
    return group->history;
}

struct rebalance_totals history_totals(const struct group *group)
{
    return group->history != NULL ? group->history->totals : (struct rebalance_totals){0};
}

bool history_expects_second_round(const struct group *group)
{
    return group->history != NULL && group->history->expects_second_round;
}

static struct rebalance *open_rebalance(const struct group *group)
{
    struct rebalance *latest = history_latest(group->history);
    return latest != NULL && latest->outcome == OUTCOME_OPEN ? latest : NULL;
}

static void add_totals(struct rebalance_totals *totals, const struct rebalance_totals *more)
{
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        totals->by_cause[cause] += more->by_cause[cause];
    totals->finished += more->finished;
    totals->interrupted += more->interrupted;
    totals->duration_ms += more->duration_ms;
    totals->latest_ms = more->latest_ms;
}

/* Adds to the group's totals and to the coordinator's. */
static void count_event(struct history *history, struct rebalance_totals event)
{
    event.latest_ms = history->env->clock->now_ms;
    add_totals(&history->totals, &event);
    add_totals(&history->group->groups->rebalance_totals, &event);
}

void history_add_loss(struct history *history, double share, int64_t since_ms)
{
    struct rebalance *latest = history_latest(history);

    if (latest == NULL || share == 0)
        return;
    double lost = share * (double)(history->env->clock->now_ms - since_ms) / 1000;
    latest->member_seconds_lost += lost;
    history->totals.member_seconds_lost += lost;
    history->group->groups->rebalance_totals.member_seconds_lost += lost;
}

void history_add_move(struct history *history)
{
    struct rebalance *latest = history_latest(history);

    if (latest == NULL)
        return;
    latest->partitions_moved++;
    history->totals.partitions_moved++;
    history->group->groups->rebalance_totals.partitions_moved++;
}

static struct bytes keep_text(struct bytes text)
{
    text.size = MIN(text.size, LONGEST_TEXT);
    return text.size > 0 ? bytes_dup(text) : NULL_BYTES;
}

static void report_poll_timeout(const struct history *history, const struct trigger *trigger)
{
    struct bytes reason = trigger->client_reason;
    const struct bytes sign = BYTES("poll timeout");

    if (trigger->cause != CAUSE_LEAVE || trigger->who == NULL || reason.size == 0)
        return;
    if (history->departed != NULL) /* With a reason, there is no need to guess. */
        peer_hold(&history->departed->prev->possibly_late, NULL);
    if (memmem(reason.data, reason.size, sign.data, sign.size) != NULL)
        findings_report(history->env->findings, FINDING_POLL_INTERVAL_EXCEEDED, history->group->id,
                        trigger->who->client_id, "Member %.*s left, saying: %.*s",
                        BYTES_ARGS(trigger->who->id), BYTES_ARGS(reason));
}

static void log_trigger(const struct history *history, const char *event, int32_t generation,
                        const struct kept_trigger *trigger)
{
    int32_t member_count = group_member_count(history->group);
    struct buffer text = {0};

    describe_trigger(&text, trigger);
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

static void keep_trigger(struct history *history, struct rebalance *rebalance,
                         const struct trigger *trigger)
{
    const struct member_identity who =
        trigger->who != NULL ? *trigger->who : (struct member_identity){0};
    struct kept_trigger kept = {trigger->cause,
                                who.id,
                                who.client_id,
                                trigger->client_reason,
                                bytes_of(trigger->detail),
                                history->noticed_after_ms};
    int32_t at = rebalance->trigger_count++;

    history->noticed_after_ms = 0;
    report_poll_timeout(history, trigger);
    if (at > 0 && !is_routine(trigger->cause))
        log_trigger(history, "rebalance goes on to", rebalance->generation, &kept);
    if (at >= MOST_TRIGGERS)
        return;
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
    rebalance->started_ms = history->env->clock->now_ms;
    rebalance->partitions_unknown = history->unknown_holders > 0;
    keep_trigger(history, rebalance, trigger);
    group_notify_watchers(history->group);
    DL_APPEND(history->rebalances, rebalance);
    if (++history->rebalance_count > history->env->settings->group_history_size)
        forget_oldest(history);
    return rebalance;
}

/* A group that grows or shrinks also rebalances again and again, but gets somewhere. */
static void look_for_loop(const struct history *history, const struct rebalance *latest)
{
    const struct kept_trigger *trigger = &latest->triggers[0];
    const struct rebalance *each = latest;
    int count = 0;

    if (bytes_is_null(trigger->member_id) || trigger->cause == CAUSE_REVOCATION)
        return;
    for (int i = 0; i < MIN(history->rebalance_count, LOOP_SEARCH_LENGTH); i++, each = each->prev) {
        if (each->started_ms < latest->started_ms - LOOP_WINDOW_MS)
            break;
        count += each->outcome != OUTCOME_NO_REBALANCE &&
                 each->triggers[0].cause == trigger->cause &&
                 each->member_count == latest->member_count &&
                 bytes_equal(each->triggers[0].client_id, trigger->client_id);
    }
    if (count >= LOOP_LENGTH)
        findings_report(history->env->findings, FINDING_REBALANCE_LOOP, history->group->id,
                        trigger->client_id,
                        "It started %d rebalances within five minutes, each by %s, and the group "
                        "kept its size.",
                        count, rebalance_cause_name(trigger->cause));
}

static void close_rebalance(struct history *history, struct rebalance *rebalance,
                            enum outcome outcome)
{
    struct buffer text = {0};

    rebalance->outcome = outcome;
    rebalance->ended_ms = history->env->clock->now_ms;
    describe_course(&text, rebalance);
    log_info(history->env->logger, "group %.*s: rebalance to generation %d ended. %.*s",
             BYTES_ARGS(history->group->id), rebalance->generation,
             BYTES_ARGS(buffer_bytes(&text)));
    buffer_free(&text);
    if (outcome == OUTCOME_INTERRUPTED)
        count_event(history, (struct rebalance_totals){.interrupted = 1});
    else
        count_event(history,
                    (struct rebalance_totals){
                        .finished = 1, .duration_ms = rebalance->ended_ms - rebalance->started_ms});
}

void history_begin(struct group *group, int32_t generation, const struct trigger *trigger)
{
    struct history *history = history_of(group);
    struct rebalance *rebalance = open_rebalance(group);
    struct rebalance_totals event = {0};

    if (rebalance != NULL)
        close_rebalance(history, rebalance, OUTCOME_INTERRUPTED);
    rebalance = add_rebalance(history, generation + 1, trigger);
    event.by_cause[trigger->cause] = 1;
    count_event(history, event);
    log_trigger(history, "rebalance started from", generation, rebalance->triggers);
    look_for_loop(history, rebalance);
}

void history_add_trigger(struct group *group, const struct trigger *trigger)
{
    struct rebalance *rebalance = open_rebalance(group);

    if (rebalance != NULL)
        keep_trigger(group->history, rebalance, trigger);
}

void history_note(struct group *group, const struct trigger *trigger)
{
    if (open_rebalance(group) != NULL) {
        history_add_trigger(group, trigger);
        return;
    }
    struct rebalance *note =
        add_rebalance(history_of(group), group_summarize(group).generation, trigger);
    note->outcome = OUTCOME_NO_REBALANCE;
    note->joined_ms = note->ended_ms = note->started_ms;
    log_trigger(group->history, "stays in", note->generation, note->triggers);
}

void history_member_ready(struct member *member)
{
    struct rebalance *rebalance = open_rebalance(member->group);

    if (rebalance != NULL)
        lane_refer(&rebalance->slowest, lane_of(member));
}

void history_joined(struct group *group, int32_t generation)
{
    struct rebalance *rebalance = open_rebalance(group);

    if (rebalance == NULL)
        return;
    group_notify_watchers(group);
    rebalance->generation = generation;
    rebalance->joined_ms = group->history->env->clock->now_ms;
}

static void trim_changes(struct history *history)
{
    const struct rebalance *latest = history_latest(history);

    for (struct rebalance *each = history->rebalances;
         each != latest && history->change_count > MOST_CHANGES; each = each->next)
        holdings_drop_changes(history, each);
}

void history_end(struct group *group)
{
    struct history *history = group->history;
    struct rebalance *rebalance = open_rebalance(group);
    int32_t member_count = group_member_count(group);

    if (rebalance == NULL)
        return;
    int32_t held_count = holdings_settle(history, rebalance);
    history->expects_second_round = held_count < 0;
    group_notify_watchers(group);
    trim_changes(history);
    rebalance->member_count = member_count;
    rebalance->partitions_unknown |= history->unknown_holders > 0;
    if (held_count > 0 && held_count < member_count && !rebalance->partitions_unknown)
        findings_report(history->env->findings, FINDING_IDLE_MEMBERS, group->id, NULL_BYTES,
                        "Generation %d has %d members for %d %s.", rebalance->generation,
                        member_count, held_count, held_count == 1 ? "partition" : "partitions");
    close_rebalance(history, rebalance, member_count > 0 ? OUTCOME_STABLE : OUTCOME_EMPTY);
}

void history_free(struct history *history)
{
    struct member_lane *lane, *next;

    if (history == NULL)
        return;
    while (history->rebalances != NULL)
        forget_oldest(history);
    holdings_free(history);
    DL_FOREACH_SAFE (history->departed, lane, next)
        lane_refer(&lane, NULL);
    free(history);
}
