/* A classic group as one of the coordinator's types of group. */
#include "broker/group/classic/state.h"

void *classic_new_body(struct group *group)
{
    struct classic_group *classic = xcalloc(1, sizeof *classic);

    classic->group = group;
    classic->env = group->groups->env;
    return classic;
}

static void free_body(struct group *group, enum kafka_error parked_error)
{
    struct classic_group *classic = group->body;

    FOR_EACH_MEMBER (member, group)
        classic_free_member(as_classic(member), parked_error);
    pending_ids_clear(classic);
    consumers_forget_topics(classic);
    timer_stop(classic->env->clock, &classic->phase_timer);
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
    bool is_parked = member->parked_join != NULL || member->parked_sync != NULL;

    /* A member cannot heartbeat while it waits for us. Its session starts again with our reply. */
    if (cause != CAUSE_SESSION_EXPIRY || member->is_new || !is_parked)
        classic_evict(member, cause);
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
        classic->phase_timer.due_ms + (peer_is_present(awaited->peer) ? classic->spared_ms : 0);

    if (classic->state == CLASSIC_PREPARING && member->parked_join == NULL)
        return (struct awaited){"rejoin", deadline_ms};
    if (classic->state == CLASSIC_COMPLETING && classic->leader == member)
        return (struct awaited){"send the assignment", deadline_ms};
    if (classic->state == CLASSIC_STABLE && member->owes_sync)
        return (struct awaited){"collect its assignment", deadline_ms};
    return (struct awaited){0};
}

struct awaited classic_awaits_newcomers(const struct group *group)
{
    const struct classic_group *classic = group->body;

    if (group->ops != &classic_ops || classic->state != CLASSIC_PREPARING)
        return (struct awaited){0};
    if (classic->is_first_round)
        return (struct awaited){"the initial delay to end", classic->phase_timer.due_ms};
    if (classic->pending_ids != NULL)
        return (struct awaited){"a client that was given a member id to join with it",
                                MIN(pending_ids_last_due_ms(classic), classic->phase_timer.due_ms)};
    return (struct awaited){0};
}

static void spare(struct group *group, int64_t ms)
{
    struct classic_group *classic = group->body;

    classic->spared_ms += ms;
    pending_ids_spare(classic, ms);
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

const struct group_ops classic_ops = {
    .type = "classic",
    .summarize = summarize,
    .subscribes_to = subscribes_to,
    .stage_removal = classic_stage_removal,
    .free = free_body,
    .check_commit = check_commit,
    .join = classic_join,
    .sync = classic_sync,
    .heartbeat = classic_heartbeat,
    .leave = classic_leave,
    .expire_member = expire_member,
    .force_rebalance = force_rebalance,
    .awaits = awaits,
    .spare = spare,
    .coordinator_moved = coordinator_moved,
};
