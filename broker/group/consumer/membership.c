#include "broker/group/consumer/membership.h"

#include <assert.h>

#include "broker/group/consumer/admission.h"
#include "broker/group/consumer/epochs.h"
#include "broker/group/consumer/leaving.h"
#include "broker/group/consumer/reconcile.h"
#include "broker/group/consumer/target.h"

struct bytes consumer_new_member_id(struct groups *groups, struct arena *arena)
{
    return arena_copy(arena, bytes_of(uuid_format(random_uuid(groups->env->random)).text));
}

void consumer_begin_update(struct member_update *update, const struct exchange *exchange,
                           struct bytes member_id, struct bytes instance_id)
{
    struct consumer_profile *profile = &update->profile;

    *profile = update->consumer ? consumer_profile_of(update->consumer) : consumer_profile_defaults;
    profile->member_id = member_id;
    if (!bytes_is_null(instance_id))
        profile->instance_id = instance_id;
    profile->client_id = exchange->client_id.size > 0 ? exchange->client_id : BYTES("");
    profile->client_host = exchange->peer->host;
}

static bool protocols_equal(struct consumer_profile_protocol_array a,
                            struct consumer_profile_protocol_array b)
{
    for (int32_t i = 0; i < MIN(a.count, b.count); i++)
        if (!bytes_equal(a.items[i].name, b.items[i].name) ||
            !bytes_equal(a.items[i].metadata, b.items[i].metadata))
            return false;
    return a.count == b.count;
}

static bool profiles_equal(const struct consumer_profile *a, const struct consumer_profile *b)
{
    return bytes_equal(a->member_id, b->member_id) && bytes_equal(a->instance_id, b->instance_id) &&
           bytes_equal(a->rack_id, b->rack_id) && bytes_equal(a->client_id, b->client_id) &&
           bytes_equal(a->client_host, b->client_host) &&
           a->rebalance_timeout_ms == b->rebalance_timeout_ms &&
           topic_names_equal(a->topics, b->topics) && bytes_equal(a->regex, b->regex) &&
           bytes_equal(a->assignor, b->assignor) &&
           a->session_timeout_ms == b->session_timeout_ms &&
           protocols_equal(a->protocols, b->protocols);
}

static bool changes_assignor(const struct consumer_group *group, struct bytes old_vote,
                             struct bytes new_vote)
{
    const struct settings *settings = group->env->settings;
    int32_t votes[ASSIGNOR_COUNT];

    for (size_t i = 0; i < ASSIGNOR_COUNT; i++) {
        struct bytes name = bytes_of(assignors[i].name);
        votes[i] =
            group->assignor_votes[i] - bytes_equal(name, old_vote) + bytes_equal(name, new_vote);
    }
    return target_assignor(settings, votes) != target_assignor(settings, group->assignor_votes);
}

static bool needs_next_epoch(const struct consumer_group *group, const struct consumer_profile *old,
                             const struct consumer_profile *profile)
{
    if (!topic_names_equal(old->topics, profile->topics) ||
        changes_assignor(group, old->assignor, profile->assignor))
        return true;
    if (bytes_equal(old->regex, profile->regex))
        return false;
    /* A pattern that is new to the group counts only once it has been matched. */
    const struct pattern *pattern =
        subscriptions_find_pattern(&group->subscriptions, profile->regex);
    return profile->regex.size == 0 || (pattern != NULL && pattern->is_resolved);
}

static bool check_id_is_free(const struct consumer_group *group, const struct member_update *update,
                             struct verdict *verdict)
{
    struct consumer *holder =
        consumer_of(group_find_member(group->core, update->profile.member_id));

    return holder == NULL || holder == update->consumer ||
           verdict_refuse(verdict, KAFKA_INVALID_REQUEST,
                          "MemberId %.*s belongs to another member.",
                          BYTES_ARGS(update->profile.member_id));
}

static bool commit_profile(struct consumer_group *group, struct member_update *update,
                           const struct consumer_profile *old)
{
    struct store *store = group->env->store;
    bool is_new = update->consumer == NULL, raises = needs_next_epoch(group, old, &update->profile);
    bool was_pending = consumer_group_needs_assignment(group);
    bool ousts = !is_new && update->takes_over && update->consumer->progress.epoch != PAUSED_EPOCH;
    struct consumer_seat_key key = {group->core->id,
                                    is_new ? group->next_number : update->consumer->number};

    update->subscription_changed = !topic_names_equal(old->topics, update->profile.topics) ||
                                   !bytes_equal(old->regex, update->profile.regex);
    consumer_stage_profile(store, &key, &update->profile);
    assert(!(is_new && update->takes_over));
    if (update->takes_over)
        consumer_stage_progress(store, &key,
                                &(struct consumer_progress){JOINING_EPOCH, JOINING_EPOCH,
                                                            update->consumer->progress.state});
    if (raises)
        epoch_stage_next(group);
    if (!store_commit(store))
        return false;
    update->consumer = consumer_find_by_number(group, key.seat);
    if (ousts)
        member_change_activity(&update->consumer->member, EVENT_MEMBER_PAUSED);
    struct trigger trigger = {CAUSE_SUBSCRIPTION_CHANGE, &update->consumer->member.identity,
                              update->client_reason};
    if (is_new || update->takes_over)
        trigger.cause = is_new ? CAUSE_JOIN : CAUSE_STATIC_REPLACEMENT;
    if (raises)
        epoch_rose(group, was_pending, &trigger);
    else if (update->takes_over)
        GROUP_EMIT(group->core, EVENT_REBALANCE_AVOIDED, .trigger = &trigger);
    return true;
}

bool consumer_save_profile(struct consumer_group *group, struct member_update *update,
                           struct peer *peer, struct verdict *verdict)
{
    struct consumer *consumer = update->consumer;
    struct consumer_profile old =
        consumer ? consumer_profile_of(consumer) : consumer_profile_defaults;

    if (consumer == NULL || update->takes_over || !profiles_equal(&old, &update->profile)) {
        if (!check_id_is_free(group, update, verdict) ||
            !consumer_check_profile(group->core->groups, group->core, consumer, &update->profile,
                                    verdict))
            return false;
        if (!commit_profile(group, update, &old))
            return consumer_refuse_for_full_disk(verdict);
    }
    member_heard(&update->consumer->member, peer);
    consumer_renew_session(update->consumer);
    return epoch_follow_topics(group) || consumer_refuse_for_full_disk(verdict);
}

void consumer_report_assignment(struct consumer *consumer)
{
    uint64_t space[128];
    struct arena arena = arena_over(space, sizeof space);

    member_change_activity(&consumer->member, EVENT_MEMBER_RESUMED);
    GROUP_EMIT(consumer->group->core, EVENT_MEMBER_ASSIGNED, .member = &consumer->member,
               .partitions = consumer_partitions_of(&consumer->member, &arena));
    arena_free(&arena);
}

static bool progress_equal(struct consumer_progress a, struct consumer_progress b)
{
    return a.epoch == b.epoch && a.previous_epoch == b.previous_epoch && a.state == b.state;
}

bool consumer_advance(struct member_update *update, struct verdict *verdict)
{
    struct consumer *consumer = update->consumer;
    const struct env *env = consumer->group->env;
    struct consumer_seat_key key = consumer_key(consumer);
    struct consumer_step next =
        consumer_reconcile(consumer, update->owned, update->subscription_changed, verdict->arena);
    bool progresses = !progress_equal(next.progress, consumer->progress);

    update->assignment_changed = !partition_set_equal(next.assigned, consumer->assigned);
    if (update->assignment_changed || !partition_set_equal(next.revoking, consumer->revoking))
        consumer_stage_holdings(env->store, &key, next.assigned, next.revoking);
    else if (!progresses)
        return true;
    if (progresses)
        consumer_stage_progress(env->store, &key, &next.progress);
    if (!store_commit(env->store))
        return consumer_refuse_for_full_disk(verdict);

    assert(consumer->progress.epoch <= consumer->group->record.assignment_epoch);
    if (consumer->progress.state == CONSUMER_REVOKING && !consumer_is_classic(consumer))
        consumer_start_timeout(consumer, &consumer->rebalance_deadline);
    else
        timer_stop(env->clock, &consumer->rebalance_deadline.timer);
    if (update->assignment_changed || update->takes_over || consumer->assigned.count == 0)
        consumer_report_assignment(consumer);
    if (consumer_is_settled(consumer))
        GROUP_EMIT(consumer->group->core, EVENT_MEMBER_READY, .member = &consumer->member);
    epoch_note_if_settled(consumer->group);
    return true;
}
