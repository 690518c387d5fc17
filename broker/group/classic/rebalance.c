#include "broker/group/classic/rebalance.h"

#include <assert.h>

#include "broker/group/classic/consumers.h"
#include "broker/group/classic/holds.h"
#include "broker/group/classic/members.h"
#include "broker/group/classic/pending_ids.h"
#include "broker/group/classic/protocols.h"
#include "broker/group/classic/records.h"
#include "broker/group/classic/replies.h"

enum {
    SHORTEST_RETRY_MS = 10
};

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
    classic->phase.timer.fire = fire;
    shared_deadline_start(classic->env->clock, &classic->phase, delay_ms);
}

static struct classic_group *group_of_timer(struct timer *timer)
{
    return CONTAINER_OF(timer, struct classic_group, phase.timer);
}

static bool has_longer(const struct classic_group *classic, const struct member *member)
{
    return shared_deadline_extra_ms(classic->env->clock, &classic->phase, member->peer) > 0;
}

static void on_syncs_due(struct timer *timer)
{
    struct classic_group *classic = group_of_timer(timer);
    struct member_identity first = {0};
    bool any_have_longer = false;

    if (!group_has_coordinator(classic->group))
        return;
    FOR_EACH_MEMBER (member, classic->group) {
        if (!as_classic(member)->owes_sync)
            continue;
        if (has_longer(classic, member)) {
            any_have_longer = true;
            continue;
        }
        if (bytes_is_null(first.id))
            first = member_identity_dup(&member->identity);
        classic_drop_member(as_classic(member), CAUSE_SYNC_TIMEOUT);
    }
    if (any_have_longer && bytes_is_null(first.id)) {
        shared_deadline_extend(classic->env->clock, &classic->phase);
        return;
    }
    classic_trigger(classic,
                    &(struct trigger){CAUSE_SYNC_TIMEOUT, bytes_is_null(first.id) ? NULL : &first});
    member_identity_free(&first);
    classic_advance(classic);
}

static void announce_generation(struct classic_group *classic)
{
    classic->generation++;
    bytes_replace(&classic->protocol_name, protocols_select(classic));
    consumers_read_topics(classic);
    classic_enter(classic, CLASSIC_COMPLETING);
    FOR_EACH_MEMBER (each, classic->group) {
        struct classic_member *member = as_classic(each);
        if (member->parked_join == NULL)
            member_change_activity(each, EVENT_MEMBER_PAUSED);
        classic_answer_join(member, KAFKA_NONE);
        member_renew_session(each);
        member->is_new = false;
        member->owes_sync = true;
    }
    assert(classic->joined_count == 0);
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
    timer_stop(classic->env->clock, &classic->phase.timer);
    GROUP_EMIT(classic->group, EVENT_GENERATION_CHOSEN, .generation = classic->generation + 1);
    if (classic->group->members != NULL) {
        announce_generation(classic);
        return;
    }
    classic_store_empty(classic);
    GROUP_EMIT(classic->group, EVENT_GROUP_SETTLED);
}

/* With `is_deadline`, skipped time does not count against clients that are present. */
static void end_joins(struct classic_group *classic, bool is_deadline)
{
    bool any_have_longer = is_deadline && pending_ids_have_longer(classic);

    if (!group_has_coordinator(classic->group))
        return;
    FOR_EACH_MEMBER (member, classic->group) {
        if (as_classic(member)->parked_join != NULL)
            continue;
        if (is_deadline && has_longer(classic, member))
            any_have_longer = true;
        else if (!member_is_static(member))
            classic_evict(as_classic(member), CAUSE_REBALANCE_TIMEOUT, NULL_BYTES);
    }
    if (any_have_longer)
        shared_deadline_extend(classic->env->clock, &classic->phase);
    else
        begin_generation(classic);
}

static void on_joins_due(struct timer *timer)
{
    end_joins(group_of_timer(timer), true);
}

/* The delay starts again while members keep arriving, for at most the rebalance timeout. */
static void on_initial_delay_due(struct timer *timer)
{
    struct classic_group *classic = group_of_timer(timer);
    int32_t delay_ms =
        MIN(classic->env->settings->group_initial_rebalance_delay_ms, classic->delay_left_ms);

    if (!classic->has_newcomer || classic->delay_left_ms == 0) {
        end_joins(classic, false);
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
        GROUP_EMIT(classic->group, EVENT_REBALANCE_WIDENED, .trigger = trigger);
        return;
    }
    if (classic->state == CLASSIC_COMPLETING)
        classic_abandon_assignment(classic, KAFKA_REBALANCE_IN_PROGRESS);
    FOR_EACH_MEMBER (member, classic->group) {
        as_classic(member)->owes_sync = false;
        hold_release(as_classic(member), KAFKA_REBALANCE_IN_PROGRESS);
    }
    classic->owed_syncs = 0;
    timer_stop(classic->env->clock, &classic->phase.timer);
    classic_enter(classic, CLASSIC_PREPARING);
    GROUP_EMIT(classic->group, EVENT_REBALANCE_BEGAN, .generation = classic->generation,
               .trigger = trigger);
}

/* The member goes first, so that the rebalance neither counts it nor answers it. */
void classic_evict(struct classic_member *member, enum rebalance_cause cause,
                   struct bytes client_reason)
{
    struct classic_group *classic = group_of(member);
    struct member_identity who = member_identity_dup(&member->member.identity);

    classic_drop_member(member, cause);
    classic_trigger(classic, &(struct trigger){cause, &who, client_reason});
    member_identity_free(&who);
}

static bool all_have_joined(const struct classic_group *classic)
{
    assert(classic->joined_count <= group_member_count(classic->group));
    return classic->joined_count == group_member_count(classic->group) &&
           classic->pending_ids == NULL;
}

void classic_advance(struct classic_group *classic)
{
    if (classic->state != CLASSIC_PREPARING)
        return;
    if (!classic->is_first_round && all_have_joined(classic))
        begin_generation(classic);
    else if (timer_is_running(&classic->phase.timer))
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
    if ((timer_is_running(&classic->phase.timer) || classic->owed_syncs > 0) &&
        !classic->is_first_round)
        start_phase(classic, classic->phase.timer.fire, rebalance_timeout_ms(classic));
}

void classic_resume(struct group *group, const struct trigger *trigger)
{
    struct classic_group *classic = group->body;
    const struct trigger too_large = {CAUSE_GROUP_TOO_LARGE};
    const struct trigger migration = {CAUSE_MIGRATION};

    FOR_EACH_MEMBER (member, group) {
        member_heard(member, member->peer);
        member_renew_session(member);
        consumers_note_assignment(as_classic(member));
    }
    if (trigger == NULL && classic->was_loaded_stale)
        trigger = &migration;
    if (group_member_count(group) > classic->env->settings->group_max_size)
        trigger = &too_large;
    if (trigger != NULL && group->members != NULL) {
        classic_trigger(classic, trigger);
        classic_advance(classic);
    }
}
