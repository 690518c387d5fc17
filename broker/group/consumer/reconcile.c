#include "broker/group/consumer/reconcile.h"

static bool includes(struct partition_set set, const struct assigned_partition *partition)
{
    return partition_set_find(set, partition->topic_id, partition->index) != NULL;
}

/* A member that does not say what it holds may still hold anything. */
static bool may_hold_any(struct partition_set owned, struct partition_set partitions)
{
    return partitions.count > 0 &&
           (owned.count == NULL_ARRAY || partition_sets_meet(partitions, owned));
}

static struct consumer_progress advanced(const struct consumer *consumer, int32_t epoch,
                                         enum consumer_state state)
{
    return (struct consumer_progress){epoch, consumer->progress.epoch, (int8_t)state};
}

static struct consumer_step stay_put(const struct consumer *consumer)
{
    return (struct consumer_step){consumer->progress, consumer->assigned, consumer->revoking};
}

static struct topic_array topics_of(const struct consumer *consumer)
{
    return subscription_topics(&consumer->group->subscriptions, consumer->subscription);
}

/* Topics that it no longer wants go at once, without waiting for the next assignment. */
static struct consumer_step drop_unsubscribed(const struct consumer *consumer,
                                              struct partition_set owned, struct arena *arena)
{
    struct topic_array topics = topics_of(consumer);
    struct partition_set kept = {0}, dropped = {0};

    FOR_EACH (held, consumer->assigned)
        partition_set_add(arena, topic_array_includes(topics, held->topic_id) ? &kept : &dropped,
                          *held);
    if (dropped.count == 0)
        return stay_put(consumer);

    int32_t epoch = consumer->progress.epoch;
    dropped = partition_set_union(consumer->revoking, dropped, arena);
    if (may_hold_any(owned, dropped))
        return (struct consumer_step){advanced(consumer, epoch, CONSUMER_REVOKING), kept, dropped};
    return (struct consumer_step){advanced(consumer, epoch, consumer->progress.state), kept,
                                  consumer->revoking};
}

/* The member holds nothing outside its target, so it takes the target's epoch and what is free. */
static struct consumer_step take_free_partitions(const struct consumer *consumer,
                                                 struct arena *arena)
{
    const struct consumer_group *group = consumer->group;
    struct topic_array topics = topics_of(consumer);
    int32_t epoch = group->record.assignment_epoch;
    struct consumer_step next = {advanced(consumer, epoch, CONSUMER_STABLE)};

    ARRAY_RESERVE(arena, &next.assigned, consumer->target.count);
    FOR_EACH (wanted, consumer->target) {
        if (!topic_array_includes(topics, wanted->topic_id))
            continue;
        const struct assigned_partition *held =
            partition_set_find(consumer->assigned, wanted->topic_id, wanted->index);
        if (held != NULL)
            partition_set_add(arena, &next.assigned, *held);
        else if (claims_include(group->claims, wanted) && !includes(consumer->revoking, wanted))
            next.progress.state = CONSUMER_WAITING;
        else
            partition_set_add(arena, &next.assigned,
                              (struct assigned_partition){wanted->topic_id, wanted->index, epoch});
    }
    return next;
}

static struct consumer_step approach_target(const struct consumer *consumer,
                                            struct partition_set owned, struct arena *arena)
{
    struct topic_array topics = topics_of(consumer);
    struct consumer_step next = {advanced(consumer, consumer->progress.epoch, CONSUMER_REVOKING)};

    ARRAY_RESERVE(arena, &next.assigned, consumer->assigned.count);
    FOR_EACH (held, consumer->assigned) {
        bool stays =
            includes(consumer->target, held) && topic_array_includes(topics, held->topic_id);
        partition_set_add(arena, stays ? &next.assigned : &next.revoking, *held);
    }
    return may_hold_any(owned, next.revoking) ? next : take_free_partitions(consumer, arena);
}

struct consumer_step consumer_reconcile(const struct consumer *consumer, struct partition_set owned,
                                        bool subscription_changed, struct arena *arena)
{
    bool must_stay = consumer->progress.state == CONSUMER_REVOKING
                         ? owned.count == NULL_ARRAY || may_hold_any(owned, consumer->revoking)
                         : consumer_is_settled(consumer);

    if (!must_stay)
        return approach_target(consumer, owned, arena);
    return subscription_changed ? drop_unsubscribed(consumer, owned, arena) : stay_put(consumer);
}

bool consumer_waits_for_others(const struct consumer *consumer)
{
    FOR_EACH (wanted, consumer->target)
        if (!includes(consumer->assigned, wanted) &&
            claims_include(consumer->group->claims, wanted))
            return true;
    return false;
}
