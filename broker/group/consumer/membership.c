#include "broker/group/consumer/membership.h"

#include <assert.h>
#include <stdlib.h>

#include "broker/base/configs.h"
#include "broker/group/consumer/epochs.h"
#include "broker/group/consumer/matcher.h"
#include "broker/group/consumer/migration.h"
#include "broker/group/consumer/reconcile.h"
#include "broker/group/consumer/target.h"

bool find_by_id(const struct group *group, struct bytes member_id, struct consumer **consumer,
                struct refusal *refusal)
{
    *consumer = consumer_of(group_find_member(group, member_id));
    if (*consumer != NULL)
        return true;
    refuse(refusal, KAFKA_UNKNOWN_MEMBER_ID, "Member %.*s is not a member of group %.*s.",
           BYTES_ARGS(member_id), BYTES_ARGS(group->id));
    return false;
}

bool find_by_identity(const struct group *group, struct bytes member_id, struct bytes instance_id,
                      struct consumer **consumer, struct refusal *refusal)
{
    if (bytes_is_null(instance_id))
        return find_by_id(group, member_id, consumer, refusal);
    *consumer = consumer_of(group_find_static_member(group, instance_id));
    if (*consumer == NULL) {
        refuse(refusal, KAFKA_UNKNOWN_MEMBER_ID, "Instance id %.*s is unknown.",
               BYTES_ARGS(instance_id));
        return false;
    }
    struct bytes holder = (*consumer)->member.identity.id;
    return bytes_equal(holder, member_id) ||
           refuse(refusal, KAFKA_FENCED_INSTANCE_ID,
                  "Static member %.*s with instance id %.*s was fenced by member %.*s.",
                  BYTES_ARGS(member_id), BYTES_ARGS(instance_id), BYTES_ARGS(holder));
}

bool check_room(const struct group *group, struct bytes member_id, struct bytes instance_id,
                struct refusal *refusal)
{
    int32_t most = group->groups->env->settings->group_consumer_max_size;

    return group_member_count(group) < most || group_find_member(group, member_id) != NULL ||
           (!bytes_is_null(instance_id) && group_find_static_member(group, instance_id) != NULL) ||
           refuse(refusal, KAFKA_GROUP_MAX_SIZE_REACHED,
                  "The consumer group has reached its maximum capacity of %d members.", most);
}

static bool refuse_regex(struct refusal *refusal, struct bytes regex, const char *fault)
{
    return refuse(refusal, KAFKA_INVALID_REGULAR_EXPRESSION,
                  "SubscribedTopicRegex `%.*s` is not a valid regular expression: %s.",
                  BYTES_ARGS(regex), fault);
}

static bool refuse_at_limit(struct refusal *refusal, const char *setting)
{
    return refuse(refusal, KAFKA_GROUP_MAX_SIZE_REACHED, "The broker is at its limit of %s.",
                  setting);
}

static bool check_regex(struct groups *groups, const struct consumer_group *group,
                        struct bytes regex, struct refusal *refusal)
{
    static const char limit[] = "group.consumer.max.regexes";
    static const struct subscriptions none;
    const struct subscriptions *all = group != NULL ? &group->subscriptions : &none;
    const struct pattern *known = subscriptions_find_pattern(all, regex);
    const char *fault;

    if (known != NULL)
        return !known->is_too_costly ||
               refuse_regex(refusal, regex,
                            "matching it costs more than group.consumer.regex.max.cost");
    struct matcher *matcher = matcher_new(regex, 0, &fault);
    if (matcher == NULL)
        return refuse_regex(refusal, regex, fault);
    matcher_free(matcher);
    return groups_admit(groups, HASH_CNT(by_regex, all->patterns) + 1,
                        groups->env->settings->group_consumer_max_regexes, limit) ||
           refuse_at_limit(refusal, limit);
}

bool check_profile(struct groups *groups, const struct group *group,
                   const struct consumer *consumer, const struct consumer_profile *profile,
                   struct refusal *refusal)
{
    int64_t growth = consumer_profile_bytes(profile) - (consumer ? consumer->profile_bytes : 0);

    if (profile->regex.size > 0 &&
        !check_regex(groups, consumer_group_of(group), profile->regex, refusal))
        return false;
    if (group == NULL && !groups_admit_group(groups))
        return refuse_at_limit(refusal, "max.groups");
    if (consumer == NULL && !groups_admit_member(groups))
        return refuse_at_limit(refusal, "max.group.members");
    return groups_admit_metadata(groups, growth) ||
           refuse_at_limit(refusal, "max.group.metadata.bytes");
}

struct bytes random_member_id(struct groups *groups, struct arena *arena)
{
    return arena_copy(arena, bytes_of(uuid_format(random_uuid(groups->env->random)).text));
}

void begin_update(struct member_update *update, const struct exchange *exchange,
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
           names_equal(a->topics, b->topics) && bytes_equal(a->regex, b->regex) &&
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
    return assignor_elected(settings, votes) != assignor_elected(settings, group->assignor_votes);
}

static bool needs_next_epoch(const struct consumer_group *group, const struct consumer_profile *old,
                             const struct consumer_profile *profile)
{
    if (!names_equal(old->topics, profile->topics) ||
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
                             struct refusal *refusal)
{
    struct consumer *holder =
        consumer_of(group_find_member(group->core, update->profile.member_id));

    return holder == NULL || holder == update->consumer ||
           refuse(refusal, KAFKA_INVALID_REQUEST, "MemberId %.*s belongs to another member.",
                  BYTES_ARGS(update->profile.member_id));
}

static bool commit_profile(struct consumer_group *group, struct member_update *update,
                           const struct consumer_profile *old)
{
    struct store *store = group->env->store;
    bool is_new = update->consumer == NULL, raises = needs_next_epoch(group, old, &update->profile);
    struct consumer_seat_key key = {group->core->id,
                                    is_new ? group->next_seat : update->consumer->seat};

    update->subscription_changed = !names_equal(old->topics, update->profile.topics) ||
                                   !bytes_equal(old->regex, update->profile.regex);
    stage_profile(store, &key, &update->profile);
    assert(!(is_new && update->takes_over));
    if (update->takes_over)
        stage_progress(store, &key,
                       &(struct consumer_progress){JOINING_EPOCH, JOINING_EPOCH,
                                                   update->consumer->progress.state});
    if (raises)
        stage_next_epoch(group);
    if (!store_commit(store))
        return false;
    update->consumer = consumer_in_seat(group, key.seat);
    struct trigger trigger = {CAUSE_SUBSCRIPTION_CHANGE, &update->consumer->member.identity,
                              update->client_reason};
    if (is_new || update->takes_over)
        trigger.cause = is_new ? CAUSE_JOIN : CAUSE_STATIC_REPLACEMENT;
    if (raises)
        epoch_rose(group, &trigger);
    else if (update->takes_over)
        history_note(group->core, &trigger);
    return true;
}

bool save_profile(struct consumer_group *group, struct member_update *update, struct peer *peer,
                  struct refusal *refusal)
{
    struct consumer *consumer = update->consumer;
    struct consumer_profile old =
        consumer ? consumer_profile_of(consumer) : consumer_profile_defaults;
    const struct pattern *pattern = consumer ? consumer->subscription->pattern : NULL;

    if (consumer == NULL || update->takes_over || (pattern != NULL && pattern->is_too_costly) ||
        !profiles_equal(&old, &update->profile)) {
        if (!check_id_is_free(group, update, refusal) ||
            !check_profile(group->core->groups, group->core, consumer, &update->profile, refusal))
            return false;
        if (consumer != NULL && update->takes_over && consumer->progress.epoch != PAUSED_EPOCH)
            history_member_paused(&consumer->member);
        if (!commit_profile(group, update, &old))
            return refuse_for_full_disk(refusal);
    }
    member_heard(&update->consumer->member, peer);
    renew_session(update->consumer);
    return follow_topics(group) || refuse_for_full_disk(refusal);
}

void renew_session(struct consumer *consumer)
{
    const struct consumer_group *group = consumer->group;

    if (!consumer_is_classic(consumer))
        consumer->member.session_timeout_ms =
            configs_of_group(group->env->configs, group->core->id)->consumer_session_timeout_ms;
    member_renew_session(&consumer->member);
}

static void time_out(struct consumer *consumer, struct timer *timer, enum rebalance_cause cause)
{
    if (group_has_coordinator(consumer->group->core) &&
        !remove_consumers(&consumer, 1, cause, NULL_BYTES))
        member_retry_later(&consumer->member, timer);
}

static void rebalance_timed_out(struct timer *timer)
{
    time_out(CONTAINER_OF(timer, struct consumer, rebalance_timer), timer, CAUSE_REBALANCE_TIMEOUT);
}

static void sync_timed_out(struct timer *timer)
{
    time_out(CONTAINER_OF(timer, struct consumer, sync_timer), timer, CAUSE_SYNC_TIMEOUT);
}

void start_rebalance_timeout(struct consumer *consumer, struct timer *timer)
{
    timer->fire = timer == &consumer->sync_timer ? sync_timed_out : rebalance_timed_out;
    member_start_timer(&consumer->member, timer, MAX(consumer->member.rebalance_timeout_ms, 0));
}

void report_assignment(struct consumer *consumer)
{
    const struct cluster *cluster = consumer->group->subscriptions.cluster;
    struct partition **partitions = xcalloc(consumer->assigned.count + 1, sizeof *partitions);
    const struct topic *topic = NULL;
    size_t count = 0;

    FOR_EACH (held, consumer->assigned) {
        if (topic == NULL || !uuid_equal(topic->id, held->topic_id))
            topic = cluster_find_topic_by_id(cluster, held->topic_id);
        partitions[count] = topic_partition(topic, held->index);
        count += partitions[count] != NULL;
    }
    history_member_waits(&consumer->member, false);
    history_member_holds(&consumer->member, partitions, count);
    free(partitions);
}

static bool progress_equal(struct consumer_progress a, struct consumer_progress b)
{
    return a.epoch == b.epoch && a.previous_epoch == b.previous_epoch && a.state == b.state;
}

bool advance_member(struct member_update *update, struct refusal *refusal)
{
    struct consumer *consumer = update->consumer;
    const struct env *env = consumer->group->env;
    struct consumer_seat_key key = consumer_key(consumer);
    struct standing next =
        reconcile(consumer, update->owned, update->subscription_changed, refusal->arena);
    bool progresses = !progress_equal(next.progress, consumer->progress);

    update->assignment_changed = !partition_set_equal(next.assigned, consumer->assigned);
    if (update->assignment_changed || !partition_set_equal(next.revoking, consumer->revoking))
        stage_holdings(env->store, &key, next.assigned, next.revoking);
    else if (!progresses)
        return true;
    if (progresses)
        stage_progress(env->store, &key, &next.progress);
    if (!store_commit(env->store))
        return refuse_for_full_disk(refusal);

    if (consumer->progress.state == CONSUMER_REVOKING && !consumer_is_classic(consumer))
        start_rebalance_timeout(consumer, &consumer->rebalance_timer);
    else
        timer_stop(env->clock, &consumer->rebalance_timer);
    if (update->assignment_changed || update->takes_over || consumer->assigned.count == 0)
        report_assignment(consumer);
    if (consumer_is_settled(consumer))
        history_member_ready(&consumer->member);
    note_if_settled(consumer->group);
    return true;
}

static void mark_leaving(struct consumer *const *consumers, size_t count, bool is_leaving,
                         enum rebalance_cause cause)
{
    for (size_t i = 0; i < count; i++) {
        consumers[i]->is_leaving = is_leaving;
        consumers[i]->leaving_cause = cause;
    }
}

static bool commit_removal(struct consumer_group *group, struct consumer *const *consumers,
                           size_t count, const struct trigger *trigger)
{
    struct consumer_group_record record = group->record;
    bool was_pending = consumer_group_needs_assignment(group);

    for (size_t i = 0; i < count; i++)
        stage_consumer_removal(consumers[i]);
    record.epoch++;
    if (count == (size_t)group_member_count(group->core))
        record = (struct consumer_group_record){record.epoch, .assignment_epoch = record.epoch};
    stage_group(group->env->store, group->core->id, &record);
    if (!store_commit(group->env->store))
        return false;
    if (was_pending)
        history_add_trigger(group->core, trigger);
    else
        history_begin(group->core, record.epoch - 1, trigger);
    note_if_settled(group);
    return true;
}

bool remove_consumers(struct consumer *const *consumers, size_t count, enum rebalance_cause cause,
                      struct bytes client_reason)
{
    struct consumer_group *group = consumers[0]->group;
    const struct member_identity *first = &consumers[0]->member.identity;
    struct arena arena = {0};
    struct member_identity who = {
        arena_copy(&arena, first->id), arena_copy(&arena, first->instance_id),
        arena_copy(&arena, first->client_id), arena_copy(&arena, first->client_host)};
    struct trigger trigger = {cause, &who, client_reason};
    int32_t classic_count = group->classic_count;

    for (size_t i = 0; i < count; i++)
        classic_count -= consumer_is_classic(consumers[i]);
    mark_leaving(consumers, count, true, cause);
    bool removed = may_downgrade(group, group_member_count(group->core) - count, classic_count)
                       ? downgrade(group, group->record.epoch, &trigger)
                       : commit_removal(group, consumers, count, &trigger);
    if (!removed)
        mark_leaving(consumers, count, false, cause);
    arena_free(&arena);
    return removed;
}
