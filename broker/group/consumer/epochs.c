#include "broker/group/consumer/epochs.h"

#include <assert.h>

#include "broker/base/configs.h"
#include "broker/group/consumer/target.h"

void epoch_stage_next(const struct consumer_group *group)
{
    struct consumer_group_record record = group->record;

    record.epoch++;
    consumer_stage_group(group->env->store, group->core->id, &record);
}

/* Changes that one assignment will take in together make one rebalance. */
void epoch_rose(struct consumer_group *group, bool was_pending, const struct trigger *trigger)
{
    assert(group->record.epoch >= group->record.assignment_epoch);
    GROUP_EMIT(group->core, was_pending ? EVENT_REBALANCE_WIDENED : EVENT_REBALANCE_BEGAN,
               .generation = group->record.epoch - 1, .trigger = trigger);
}

bool epoch_raise(struct consumer_group *group, const struct trigger *trigger)
{
    bool was_pending = consumer_group_needs_assignment(group);

    epoch_stage_next(group);
    if (!store_commit(group->env->store))
        return false;
    epoch_rose(group, was_pending, trigger);
    return true;
}

bool epoch_follow_topics(struct consumer_group *group)
{
    static const struct trigger trigger = {
        .cause = CAUSE_TOPIC_CHANGE,
        .detail = "one was created, grown or deleted",
    };
    uint64_t version = group->subscriptions.cluster->topics_version;

    if (group->checked_topics_version == version)
        return true;
    if (!consumer_group_needs_assignment(group) &&
        subscriptions_hash(&group->subscriptions) != (uint64_t)group->record.topics_hash &&
        !epoch_raise(group, &trigger))
        return false;
    group->checked_topics_version = version;
    return true;
}

void epoch_follow_patterns(struct consumer_group *group)
{
    static const struct trigger trigger = {
        .cause = CAUSE_TOPIC_CHANGE,
        .detail = "those that match a pattern",
    };
    const struct settings *settings = group->env->settings;
    int64_t interval_ms =
        settings->fast ? 0 : settings->group_consumer_regex_min_refresh_interval_ms;

    if (!subscriptions_search_is_due(&group->subscriptions, interval_ms))
        return;
    /* epoch_follow_topics() catches up with what the disk has no room for, and with a pattern that
     * was swapped for one that matches nothing. */
    if (!subscriptions_search(&group->subscriptions) || !epoch_raise(group, &trigger))
        group->checked_topics_version = TOPICS_UNCHECKED;
}

bool epoch_assign_if_due(struct consumer_group *group)
{
    const struct env *env = group->env;

    if (!consumer_group_needs_assignment(group))
        return true;
    int64_t due_ms =
        group->record.assigned_at_ms +
        configs_of_group(env->configs, group->core->id)->consumer_assignment_interval_ms;
    if (!env->settings->fast && group->record.assigned_at_ms != 0 && env->clock->now_ms < due_ms)
        return true;
    if (!target_stage(group))
        return true;
    if (!store_commit(env->store))
        return false;
    GROUP_EMIT(group->core, EVENT_GENERATION_CHOSEN, .generation = group->record.epoch);
    return true;
}

void epoch_note_if_settled(const struct consumer_group *group)
{
    if (consumer_group_is_settled(group))
        GROUP_EMIT(group->core, EVENT_GROUP_SETTLED);
}
