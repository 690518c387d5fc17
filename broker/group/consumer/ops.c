/* What the coordinator's core asks of a KIP-848 group. */
#include "broker/group/consumer/classic_members.h"
#include "broker/group/consumer/consumer.h"
#include "broker/group/consumer/epochs.h"
#include "broker/group/consumer/membership.h"
#include "broker/group/consumer/target.h"

enum {
    FIRST_COMMIT_VERSION_WITH_EPOCHS = 9
};

static const char *state_name(const struct consumer_group *group)
{
    if (group_member_count(group->core) == 0)
        return "Empty";
    if (consumer_group_needs_assignment(group))
        return "Assigning";
    return consumer_group_is_settled(group) ? "Stable" : "Reconciling";
}

static struct group_summary summarize(const struct group *core)
{
    const struct consumer_group *group = core->body;

    return (struct group_summary){
        .state = state_name(group),
        .is_empty = group_member_count(core) == 0,
        .generation = group->record.epoch,
        .protocol_type = BYTES("consumer"),
        .protocol = bytes_of(assignor_elected(group->env->settings, group->assignor_votes)->name),
        .offsets_age_from_ms = OFFSETS_AGE_FROM_COMMIT,
    };
}

static bool subscribes_to(const struct group *core, struct bytes topic)
{
    return subscriptions_include_name(&consumer_group_of(core)->subscriptions, topic);
}

/* Nothing is ever parked here. */
static void free_body(struct group *core, enum kafka_error parked_error)
{
    consumer_group_free(core->body);
}

static enum kafka_error wrong_epoch(const struct consumer *consumer)
{
    return consumer_is_classic(consumer) ? KAFKA_ILLEGAL_GENERATION : KAFKA_STALE_MEMBER_EPOCH;
}

static enum kafka_error check_commit(struct group *core, const struct committer *committer,
                                     struct member **member)
{
    *member = NULL;
    if (committer->generation < 0 && group_member_count(core) == 0)
        return KAFKA_NONE;
    if (committer->is_transactional && committer->generation == -1 &&
        committer->member_id.size == 0 && bytes_is_null(committer->instance_id))
        return KAFKA_NONE;
    *member = group_find_member(core, committer->member_id);
    if (*member == NULL)
        return KAFKA_UNKNOWN_MEMBER_ID;

    const struct consumer *consumer = consumer_of(*member);
    if (!committer->is_transactional && !consumer_is_classic(consumer) &&
        committer->version < FIRST_COMMIT_VERSION_WITH_EPOCHS)
        return KAFKA_UNSUPPORTED_VERSION;
    return committer->generation > consumer->progress.epoch ? wrong_epoch(consumer) : KAFKA_NONE;
}

/* An older epoch will do for a partition that the member has held ever since (KIP-1251). */
static enum kafka_error check_partition_commit(const struct member *member,
                                               const struct committer *committer,
                                               const struct partition *partition)
{
    const struct consumer *consumer = consumer_of(member);
    struct uuid topic_id = partition->topic->id;

    if (committer->generation == consumer->progress.epoch)
        return KAFKA_NONE;
    const struct assigned_partition *held =
        partition_set_find(consumer->assigned, topic_id, partition->index);
    if (held == NULL)
        held = partition_set_find(consumer->revoking, topic_id, partition->index);
    return held != NULL && committer->generation >= held->epoch ? KAFKA_NONE
                                                                : wrong_epoch(consumer);
}

static enum kafka_error check_fetch(const struct group *core, struct bytes member_id, int32_t epoch)
{
    if (bytes_is_null(member_id))
        return epoch < 0 ? KAFKA_NONE : KAFKA_UNKNOWN_MEMBER_ID;
    const struct consumer *consumer = consumer_of(group_find_member(core, member_id));
    if (consumer == NULL)
        return KAFKA_UNKNOWN_MEMBER_ID;
    return epoch == consumer->progress.epoch ? KAFKA_NONE : wrong_epoch(consumer);
}

static bool expire_member(struct member *member, enum rebalance_cause cause)
{
    struct consumer *consumer = consumer_of(member);
    return remove_consumers(&consumer, 1, cause, NULL_BYTES);
}

static bool force_rebalance(struct group *core)
{
    return raise_epoch(core->body, &(struct trigger){CAUSE_FORCED});
}

static struct awaited awaits(const struct member *member)
{
    const struct consumer *consumer = consumer_of(member);
    const struct timer *timer = &consumer->rebalance_timer;
    int64_t deadline_ms = timer_is_running(timer) ? timer->due_ms : 0;

    if (timer_is_running(&consumer->sync_timer))
        return (struct awaited){"sync", consumer->sync_timer.due_ms};
    if (consumer->progress.epoch == PAUSED_EPOCH)
        return (struct awaited){"restart"};
    if (consumer->progress.state == CONSUMER_REVOKING)
        return (struct awaited){"revoke partitions", deadline_ms};
    if (consumer_is_settled(consumer) && !consumer_group_needs_assignment(consumer->group))
        return (struct awaited){NULL};
    return (struct awaited){consumer_is_classic(consumer) ? "rejoin" : "heartbeat", deadline_ms};
}

static void spare(struct group *core, int64_t ms)
{
    FOR_EACH_CONSUMER(consumer, consumer_group_of(core))
    {
        member_spare(&consumer->member, &consumer->rebalance_timer, ms);
        member_spare(&consumer->member, &consumer->sync_timer, ms);
    }
}

/* A new coordinator knows only what is stored: who must revoke, and not who must rejoin or sync. */
static void restart_deadlines(struct group *core)
{
    const struct consumer_group *group = core->body;

    FOR_EACH_CONSUMER(consumer, group)
    {
        timer_stop(group->env->clock, &consumer->sync_timer);
        if (consumer->progress.state == CONSUMER_REVOKING && consumer->progress.epoch > 0)
            start_rebalance_timeout(consumer, &consumer->rebalance_timer);
        else
            timer_stop(group->env->clock, &consumer->rebalance_timer);
    }
}

void consumer_group_resume(struct group *core)
{
    struct consumer_group *group = consumer_group_of(core);

    /* Matches are not stored. Finding them before any member is answered keeps its partitions. */
    subscriptions_search(&group->subscriptions);
    FOR_EACH_CONSUMER(consumer, group)
    {
        renew_session(consumer);
        report_assignment(consumer);
    }
    restart_deadlines(core);
}

const struct group_ops consumer_ops = {
    .type = "consumer",
    .summarize = summarize,
    .subscribes_to = subscribes_to,
    .stage_removal = stage_group_removal,
    .free = free_body,
    .check_commit = check_commit,
    .check_partition_commit = check_partition_commit,
    .check_fetch = check_fetch,
    .join = classic_member_join,
    .sync = classic_member_sync,
    .heartbeat = classic_member_heartbeat,
    .leave = classic_members_leave,
    .expire_member = expire_member,
    .force_rebalance = force_rebalance,
    .awaits = awaits,
    .spare = spare,
    .coordinator_moved = restart_deadlines,
};
