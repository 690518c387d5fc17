/* The phases of a rebalance, and their deadlines. */
#include "broker/group/classic/state.h"

enum {
    SHORTEST_RETRY_MS = 10
};

void classic_enter(struct classic_group *classic, enum classic_state state)
{
    classic->is_first_round = state == CLASSIC_PREPARING && classic->state == CLASSIC_EMPTY;
    classic->state = state;
    classic->state_since_ms = classic->env->clock->now_ms;
}

static int32_t rebalance_timeout_ms(const struct classic_group *classic)
{
    int32_t longest_ms = 0;

    FOR_EACH_MEMBER (member, classic->group)
        longest_ms = MAX(longest_ms, member->rebalance_timeout_ms);
    return longest_ms;
}

static void start_phase(struct classic_group *classic, void (*fire)(struct timer *timer),
                        int64_t delay_ms)
{
    classic->phase_timer.fire = fire;
    classic->spared_ms = classic->group->groups->env->clock->skip_left_ms;
    timer_start(classic->env->clock, &classic->phase_timer, STATE_TIME, delay_ms);
}

static struct classic_group *group_of_timer(struct timer *timer)
{
    return CONTAINER_OF(timer, struct classic_group, phase_timer);
}

static bool is_spared(const struct classic_group *classic, const struct member *member)
{
    return classic->spared_ms > 0 && peer_is_present(member->peer);
}

/* Gives present members the time that was skipped. */
static void extend_phase(struct classic_group *classic)
{
    start_phase(classic, classic->phase_timer.fire, classic->spared_ms);
    classic->spared_ms = 0;
}

static void on_syncs_due(struct timer *timer)
{
    struct classic_group *classic = group_of_timer(timer);
    struct member_identity first = {0};
    bool any_spared = false;

    if (!group_has_coordinator(classic->group))
        return;
    FOR_EACH_MEMBER (member, classic->group) {
        if (!as_classic(member)->owes_sync)
            continue;
        if (is_spared(classic, member)) {
            any_spared = true;
            continue;
        }
        if (bytes_is_null(first.id))
            first = identity_dup(&member->identity);
        classic_drop_member(as_classic(member), CAUSE_SYNC_TIMEOUT);
    }
    if (any_spared && bytes_is_null(first.id)) {
        extend_phase(classic);
        return;
    }
    classic_trigger(classic,
                    &(struct trigger){CAUSE_SYNC_TIMEOUT, bytes_is_null(first.id) ? NULL : &first});
    identity_free(&first);
    classic_advance(classic);
}

static void become_empty(struct classic_group *classic)
{
    classic_enter(classic, CLASSIC_EMPTY);
    history_end(classic->group);
    if (!classic_store(classic))
        log_warning(classic->env->logger,
                    "group %.*s: the disk has no room to record that it is empty",
                    BYTES_ARGS(classic->group->id));
}

static void announce_generation(struct classic_group *classic)
{
    classic_enter(classic, CLASSIC_COMPLETING);
    FOR_EACH_MEMBER (each, classic->group) {
        struct classic_member *member = as_classic(each);
        if (member->parked_join == NULL)
            history_member_paused(each);
        classic_answer_join(member, KAFKA_NONE);
        member_renew_session(each);
        member->is_new = false;
        member->owes_sync = true;
    }
    classic->owed_syncs = group_member_count(classic->group);
    start_phase(classic, on_syncs_due, rebalance_timeout_ms(classic));
}

/* Whether a member that has joined now leads. */
static bool elect_leader(struct classic_group *classic)
{
    if (classic->leader->parked_join != NULL)
        return true;
    FOR_EACH_MEMBER (member, classic->group) {
        if (as_classic(member)->parked_join != NULL) {
            classic->leader = as_classic(member);
            return true;
        }
    }
    return false;
}

static void on_joins_due(struct timer *timer);

static void begin_generation(struct classic_group *classic)
{
    if (classic->group->members != NULL && !elect_leader(classic)) {
        /* Only static members remain, and they stay until their sessions end. */
        start_phase(classic, on_joins_due, MAX(rebalance_timeout_ms(classic), SHORTEST_RETRY_MS));
        return;
    }
    timer_stop(classic->env->clock, &classic->phase_timer);
    classic->generation++;
    bytes_replace(&classic->protocol_name, protocols_select(classic));
    consumers_read_topics(classic);
    history_joined(classic->group, classic->generation);
    if (classic->group->members == NULL)
        become_empty(classic);
    else
        announce_generation(classic);
}

static void on_joins_due(struct timer *timer)
{
    struct classic_group *classic = group_of_timer(timer);
    bool any_spared = classic->spared_ms > 0 && pending_ids_any_present(classic);

    if (!group_has_coordinator(classic->group))
        return;
    FOR_EACH_MEMBER (member, classic->group) {
        if (as_classic(member)->parked_join != NULL)
            continue;
        if (is_spared(classic, member)) {
            any_spared = true;
        } else if (!member_is_static(member)) {
            history_add_trigger(classic->group,
                                &(struct trigger){CAUSE_REBALANCE_TIMEOUT, &member->identity});
            classic_drop_member(as_classic(member), CAUSE_REBALANCE_TIMEOUT);
        }
    }
    if (any_spared)
        extend_phase(classic);
    else
        begin_generation(classic);
}

/* The delay starts again while members keep arriving, for at most the rebalance timeout. */
static void on_initial_delay_due(struct timer *timer)
{
    struct classic_group *classic = group_of_timer(timer);
    int32_t delay_ms =
        MIN(classic->env->settings->group_initial_rebalance_delay_ms, classic->delay_left_ms);

    if (!classic->has_newcomer || classic->delay_left_ms == 0) {
        classic->spared_ms = 0;
        on_joins_due(timer);
        return;
    }
    classic->has_newcomer = false;
    classic->delay_left_ms -= delay_ms;
    start_phase(classic, on_initial_delay_due, delay_ms);
}

static void start_initial_delay(struct classic_group *classic)
{
    int32_t delay_ms = classic->env->settings->group_initial_rebalance_delay_ms;

    classic->first_topics_version = classic->group->groups->cluster->topics_version;
    classic->delay_left_ms = MAX(rebalance_timeout_ms(classic) - delay_ms, 0);
    start_phase(classic, on_initial_delay_due, delay_ms);
}

void classic_trigger(struct classic_group *classic, const struct trigger *trigger)
{
    if (classic->state == CLASSIC_PREPARING) {
        history_add_trigger(classic->group, trigger);
        return;
    }
    if (classic->state == CLASSIC_COMPLETING)
        classic_abandon_assignment(classic, KAFKA_REBALANCE_IN_PROGRESS);
    FOR_EACH_MEMBER (member, classic->group) {
        as_classic(member)->owes_sync = false;
        hold_release(as_classic(member), KAFKA_REBALANCE_IN_PROGRESS);
    }
    classic->owed_syncs = 0;
    timer_stop(classic->env->clock, &classic->phase_timer);
    classic_enter(classic, CLASSIC_PREPARING);
    history_begin(classic->group, classic->generation, trigger);
}

static bool all_have_joined(const struct classic_group *classic)
{
    return classic->joined_count == group_member_count(classic->group) &&
           classic->pending_ids == NULL;
}

void classic_advance(struct classic_group *classic)
{
    if (classic->state != CLASSIC_PREPARING)
        return;
    if (!classic->is_first_round && all_have_joined(classic))
        begin_generation(classic);
    else if (timer_is_running(&classic->phase_timer))
        return;
    else if (classic->is_first_round)
        start_initial_delay(classic);
    else
        start_phase(classic, on_joins_due, rebalance_timeout_ms(classic));
}

void classic_advance_now(struct classic_group *classic)
{
    if (classic->state == CLASSIC_PREPARING && all_have_joined(classic))
        begin_generation(classic);
    else
        classic_advance(classic);
}

void classic_restart_phase(struct classic_group *classic)
{
    /* A deadline that came with no coordinator has stopped. classic_advance() renews the joins'. */
    if ((timer_is_running(&classic->phase_timer) || classic->owed_syncs > 0) &&
        !classic->is_first_round)
        start_phase(classic, classic->phase_timer.fire, rebalance_timeout_ms(classic));
}
