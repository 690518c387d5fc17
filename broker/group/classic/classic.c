#include "broker/group/classic/classic.h"

#include "broker/group/classic/consumers.h"
#include "broker/group/classic/members.h"
#include "broker/group/classic/pending_ids.h"
#include "broker/group/classic/protocols.h"
#include "broker/group/classic/rebalance.h"
#include "broker/group/classic/records.h"
#include "broker/group/classic/requests.h"

static void free_body(struct group *group, enum kafka_error parked_error)
{
    struct classic_group *classic = group->body;

    FOR_EACH_MEMBER (member, group)
        classic_free_member(as_classic(member), parked_error);
    pending_ids_clear(classic);
    consumers_forget_topics(classic);
    timer_stop(classic->env->clock, &classic->phase.timer);
    bytes_free(classic->protocol_type);
    bytes_free(classic->protocol_name);
    free(classic);
}

static int64_t offsets_age_from_ms(const struct classic_group *classic)
{
    if (bytes_is_null(classic->protocol_type))
        return OFFSETS_AGE_FROM_COMMIT;
    if (classic->state == CLASSIC_EMPTY)
        return classic->state_since_ms;
    return classic->state == CLASSIC_STABLE && classic->knows_topics ? OFFSETS_AGE_FROM_COMMIT
                                                                     : OFFSETS_DO_NOT_AGE;
}

static struct group_summary summarize(const struct group *group)
{
    static const char *const names[] = {"Empty", "PreparingRebalance", "CompletingRebalance",
                                        "Stable"};
    const struct classic_group *classic = group->body;

    return (struct group_summary){
        .state = names[classic->state],
        .is_empty = classic->state == CLASSIC_EMPTY,
        .expects_second_round = classic->expects_second_round,
        .generation = classic->generation,
        .protocol_type = classic->protocol_type,
        .protocol = classic->protocol_name,
        .leader = classic->leader != NULL ? &classic->leader->member : NULL,
        .offsets_age_from_ms = offsets_age_from_ms(classic),
    };
}

void classic_describe(const struct group *group, struct arena *arena,
                      struct describe_groups_response_group *described)
{
    const struct classic_group *classic = group->body;
    bool is_stable = classic->state == CLASSIC_STABLE;

    described->group_state = bytes_of(summarize(group).state);
    described->protocol_type = classic->protocol_type;
    described->protocol_data = is_stable ? classic->protocol_name : NULL_BYTES;
    ARRAY_RESERVE(arena, &described->members, group_member_count(group));
    FOR_EACH_MEMBER (member, group) {
        *describe_groups_response_member_add(arena, &described->members) =
            (struct describe_groups_response_member){
                .member_id = member->identity.id,
                .group_instance_id = member->identity.instance_id,
                .client_id = member->identity.client_id,
                .client_host = member->identity.client_host,
                .member_metadata = is_stable ? protocols_metadata(as_classic(member)) : NULL_BYTES,
                .member_assignment = as_classic(member)->assignment,
            };
    }
}

static bool subscribes_to(const struct group *group, struct bytes name)
{
    const struct classic_group *classic = group->body;
    const struct subscribed_topic *topic;

    if (!classic->knows_topics)
        return classic_has_consumers(classic);
    MAP_FIND(by_name, classic->topics, name, topic);
    return topic != NULL;
}

static enum kafka_error check_commit(struct group *group, const struct committer *committer,
                                     struct member **found)
{
    struct classic_group *classic = group->body;
    struct classic_member *member;
    bool is_anonymous = committer->generation < 0 && committer->member_id.size == 0 &&
                        bytes_is_null(committer->instance_id);

    if (committer->generation < 0 && classic->state == CLASSIC_EMPTY)
        return KAFKA_NONE;
    if (is_anonymous)
        return committer->is_transactional ? KAFKA_NONE : KAFKA_UNKNOWN_MEMBER_ID;
    enum kafka_error error = classic_identify_current(
        classic, committer->member_id, committer->instance_id, committer->generation, &member);
    if (error != KAFKA_NONE)
        return error;
    *found = &member->member;
    if (committer->is_transactional) {
        member->uses_transactions = true;
        return KAFKA_NONE;
    }
    if (classic->state == CLASSIC_COMPLETING)
        return KAFKA_REBALANCE_IN_PROGRESS;
    member_heard(*found, committer->peer);
    member_renew_session(*found);
    return KAFKA_NONE;
}

static bool expire_member(struct member *expired, enum rebalance_cause cause)
{
    struct classic_member *member = as_classic(expired);
    struct classic_group *classic = group_of(member);
    bool is_parked = member->parked_join != NULL || member->parked_sync != NULL;

    /* A member cannot heartbeat while it waits for us. Its session starts again with our reply. */
    if (cause != CAUSE_SESSION_EXPIRY || member->is_new || !is_parked) {
        classic_evict(member, cause, NULL_BYTES);
        classic_advance_now(classic);
    }
    return true;
}

static bool force_rebalance(struct group *group)
{
    classic_trigger(group->body, &(struct trigger){CAUSE_FORCED});
    classic_advance(group->body);
    return true;
}

static struct awaited awaits(const struct member *awaited)
{
    const struct classic_member *member = as_classic(awaited);
    const struct classic_group *classic = group_of(member);
    int64_t deadline_ms =
        classic->phase.timer.due_ms +
        shared_deadline_extra_ms(classic->env->clock, &classic->phase, awaited->peer);

    if (classic->state == CLASSIC_PREPARING && member->parked_join == NULL)
        return (struct awaited){"rejoin", deadline_ms};
    if (classic->state == CLASSIC_COMPLETING && classic->leader == member)
        return (struct awaited){"send the assignment", deadline_ms};
    if (classic->state == CLASSIC_STABLE && member->owes_sync)
        return (struct awaited){"collect its assignment", deadline_ms};
    return (struct awaited){0};
}

static struct awaited awaits_newcomers(const struct group *group)
{
    const struct classic_group *classic = group->body;

    if (classic->state != CLASSIC_PREPARING)
        return (struct awaited){0};
    if (classic->is_first_round)
        return (struct awaited){"the initial delay to end", classic->phase.timer.due_ms};
    if (classic->pending_ids != NULL)
        return (struct awaited){"a client that was given a member id to join with it",
                                MIN(pending_ids_last_due_ms(classic), classic->phase.timer.due_ms)};
    return (struct awaited){0};
}

/* The new coordinator has never heard of a member whose first join was not answered. */
static void coordinator_moved(struct group *group)
{
    struct classic_group *classic = group->body;

    pending_ids_clear(classic);
    FOR_EACH_MEMBER (member, group) {
        classic_fail_requests(as_classic(member), KAFKA_NOT_COORDINATOR);
        if (as_classic(member)->is_new)
            classic_drop_member(as_classic(member), CAUSE_COORDINATOR_MOVE);
    }
    classic_restart_phase(classic);
    classic_advance_now(classic);
}

static bool resume(struct group *group)
{
    classic_resume(group, NULL);
    return ((const struct classic_group *)group->body)->is_recorded;
}

const struct group_type classic_group_type = {
    .name = "classic",
    .offset_rules = &(const struct offset_rules){check_commit},
    .classic_api =
        &(const struct classic_api){classic_join, classic_sync, classic_heartbeat, classic_leave},
    .register_records = classic_register_records,
    .new_body = classic_new_body,
    .resume = resume,
    .stage_removal = classic_stage_removal,
    .free = free_body,
    .summarize = summarize,
    .subscribes_to = subscribes_to,
    .topics_of = consumers_topics_of,
    .partitions_of = consumers_partitions_of,
    .awaits = awaits,
    .awaits_newcomers = awaits_newcomers,
    .expire_member = expire_member,
    .force_rebalance = force_rebalance,
    .coordinator_moved = coordinator_moved,
};
