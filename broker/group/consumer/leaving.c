#include "broker/group/consumer/leaving.h"

#include "broker/group/consumer/epochs.h"
#include "broker/group/consumer/migration.h"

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
        consumer_stage_removal(consumers[i]);
    record.epoch++;
    if (count == (size_t)group_member_count(group->core))
        record = (struct consumer_group_record){record.epoch, .assignment_epoch = record.epoch};
    consumer_stage_group(group->env->store, group->core->id, &record);
    if (!store_commit(group->env->store))
        return false;
    epoch_rose(group, was_pending, trigger);
    epoch_note_if_settled(group);
    return true;
}

bool consumers_remove(struct consumer *const *consumers, size_t count, enum rebalance_cause cause,
                      struct bytes client_reason)
{
    struct consumer_group *group = consumers[0]->group;
    struct member_identity who = member_identity_dup(&consumers[0]->member.identity);
    struct trigger trigger = {cause, &who, client_reason};
    int32_t classic_count = group->classic_count;

    for (size_t i = 0; i < count; i++)
        classic_count -= consumer_is_classic(consumers[i]);
    mark_leaving(consumers, count, true, cause);
    bool removed =
        migration_may_downgrade(group, group_member_count(group->core) - count, classic_count)
            ? migration_downgrade(group, group->record.epoch, &trigger)
            : commit_removal(group, consumers, count, &trigger);
    if (!removed)
        mark_leaving(consumers, count, false, cause);
    member_identity_free(&who);
    return removed;
}

static void time_out(struct consumer *consumer, struct deadline *deadline,
                     enum rebalance_cause cause)
{
    if (group_has_coordinator(consumer->group->core) &&
        !consumers_remove(&consumer, 1, cause, NULL_BYTES))
        deadline_retry_later(consumer->group->env->clock, deadline);
}

static void rebalance_timed_out(struct timer *timer)
{
    struct consumer *consumer = CONTAINER_OF(timer, struct consumer, rebalance_deadline.timer);
    time_out(consumer, &consumer->rebalance_deadline, CAUSE_REBALANCE_TIMEOUT);
}

static void sync_timed_out(struct timer *timer)
{
    struct consumer *consumer = CONTAINER_OF(timer, struct consumer, sync_deadline.timer);
    time_out(consumer, &consumer->sync_deadline, CAUSE_SYNC_TIMEOUT);
}

void consumer_start_timeout(struct consumer *consumer, struct deadline *deadline)
{
    deadline->timer.fire =
        deadline == &consumer->sync_deadline ? sync_timed_out : rebalance_timed_out;
    deadline_start(consumer->group->env->clock, deadline, &consumer->member.peer,
                   MAX(consumer->member.rebalance_timeout_ms, 0));
}
