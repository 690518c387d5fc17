#include "broker/group/consumer/consumer.h"

#include "broker/group/consumer/classic_members.h"
#include "broker/group/consumer/epochs.h"
#include "broker/group/consumer/leaving.h"
#include "broker/group/consumer/membership.h"
#include "broker/group/consumer/target.h"

enum {
    FIRST_COMMIT_VERSION_WITH_EPOCHS = 9,
    CLASSIC_MEMBER_TYPE = 0,
    CONSUMER_MEMBER_TYPE = 1,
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
        .protocol = bytes_of(target_assignor(group->env->settings, group->assignor_votes)->name),
        .offsets_age_from_ms = OFFSETS_AGE_FROM_COMMIT,
    };
}

/* Topics that have been deleted are left out. */
static struct consumer_group_describe_response_assignment
describe_partitions(const struct cluster *cluster, struct partition_set set, struct arena *arena)
{
    struct consumer_group_describe_response_assignment assignment = {0};
    struct consumer_group_describe_response_topic described;

    while (partition_set_take_topic(&set, arena, &described.topic_id, &described.partitions)) {
        const struct topic *topic = cluster_find_topic_by_id(cluster, described.topic_id);
        if (topic == NULL)
            continue;
        described.topic_name = topic->name;
        *consumer_group_describe_response_topic_add(arena, &assignment.topic_partitions) =
            described;
    }
    return assignment;
}

static struct consumer_group_describe_response_member
describe_member(const struct consumer *consumer, struct arena *arena)
{
    const struct cluster *cluster = consumer->group->subscriptions.cluster;
    struct consumer_profile profile = consumer_profile_of(consumer);
    struct partition_set held = partition_set_union(consumer->assigned, consumer->revoking, arena);

    return (struct consumer_group_describe_response_member){
        .member_id = profile.member_id,
        .instance_id = profile.instance_id,
        .rack_id = profile.rack_id,
        .member_epoch = consumer->progress.epoch,
        .client_id = profile.client_id,
        .client_host = profile.client_host,
        .subscribed_topic_names = profile.topics,
        .subscribed_topic_regex = profile.regex,
        .assignment = describe_partitions(cluster, held, arena),
        .target_assignment = describe_partitions(cluster, consumer->target, arena),
        .member_type = consumer_is_classic(consumer) ? CLASSIC_MEMBER_TYPE : CONSUMER_MEMBER_TYPE,
    };
}

void consumer_group_describe(const struct group *core,
                             struct consumer_group_describe_response_group *described,
                             struct arena *arena)
{
    const struct consumer_group *group = consumer_group_of(core);

    if (group == NULL) {
        described->error_code = KAFKA_GROUP_ID_NOT_FOUND;
        described->error_message =
            arena_printf(arena, "Group %.*s %s.", BYTES_ARGS(described->group_id),
                         core == NULL ? "not found" : "is not a consumer group");
        described->error_message.size = MIN(described->error_message.size, INT16_MAX);
        return;
    }
    struct group_summary summary = group_summarize(core);
    described->group_state = bytes_of(summary.state);
    described->group_epoch = group->record.epoch;
    described->assignment_epoch = group->record.assignment_epoch;
    described->assignor_name = summary.protocol;
    FOR_EACH_CONSUMER (consumer, group)
        *consumer_group_describe_response_member_add(arena, &described->members) =
            describe_member(consumer, arena);
}

static bool subscribes_to(const struct group *core, struct bytes topic)
{
    return subscriptions_include_name(&consumer_group_of(core)->subscriptions, topic);
}

static struct topic_array topics_of(const struct group *core, struct arena *arena)
{
    const struct subscriptions *all = &consumer_group_of(core)->subscriptions;
    struct topic_array topics = {0};

    FOR_EACH_SUBSCRIPTION (subscription, all) {
        const struct topic_array own = subscription_topics(all, subscription);
        FOR_EACH (topic, own)
            topic_array_add(arena, &topics, *topic);
    }
    return topics;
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
    return consumers_remove(&consumer, 1, cause, NULL_BYTES);
}

static bool force_rebalance(struct group *core)
{
    return epoch_raise(core->body, &(struct trigger){CAUSE_FORCED});
}

static struct awaited awaits(const struct member *member)
{
    const struct consumer *consumer = consumer_of(member);
    const struct timer *timer = &consumer->rebalance_deadline.timer;
    int64_t deadline_ms = timer_is_running(timer) ? timer->due_ms : 0;

    if (timer_is_running(&consumer->sync_deadline.timer))
        return (struct awaited){"sync", consumer->sync_deadline.timer.due_ms};
    if (consumer->progress.epoch == PAUSED_EPOCH)
        return (struct awaited){"restart"};
    if (consumer->progress.state == CONSUMER_REVOKING)
        return (struct awaited){"revoke partitions", deadline_ms};
    if (consumer_is_settled(consumer) && !consumer_group_needs_assignment(consumer->group))
        return (struct awaited){NULL};
    return (struct awaited){consumer_is_classic(consumer) ? "rejoin" : "heartbeat", deadline_ms};
}

/* A new coordinator knows only what is stored: who must revoke, and not who must rejoin or sync. */
static void restart_deadlines(struct group *core)
{
    const struct consumer_group *group = core->body;

    FOR_EACH_CONSUMER (consumer, group) {
        timer_stop(group->env->clock, &consumer->sync_deadline.timer);
        if (consumer->progress.state == CONSUMER_REVOKING && consumer->progress.epoch > 0)
            consumer_start_timeout(consumer, &consumer->rebalance_deadline);
        else
            timer_stop(group->env->clock, &consumer->rebalance_deadline.timer);
    }
}

static bool resume(struct group *core)
{
    struct consumer_group *group = consumer_group_of(core);

    /* Matches are not stored. Finding them before any member is answered keeps its partitions. */
    subscriptions_search(&group->subscriptions);
    FOR_EACH_CONSUMER (consumer, group) {
        consumer_renew_session(consumer);
        consumer_report_assignment(consumer);
    }
    restart_deadlines(core);
    return true;
}

const struct group_type consumer_group_type = {
    .name = "consumer",
    .offset_rules = &(const struct offset_rules){check_commit, check_partition_commit, check_fetch},
    .classic_api = &(const struct classic_api){classic_member_join, classic_member_sync,
                                               classic_member_heartbeat, classic_members_leave},
    .register_records = consumer_register_records,
    .new_body = consumer_new_body,
    .resume = resume,
    .stage_removal = consumer_stage_group_removal,
    .free = consumer_free_body,
    .summarize = summarize,
    .subscribes_to = subscribes_to,
    .topics_of = topics_of,
    .partitions_of = consumer_partitions_of,
    .awaits = awaits,
    .expire_member = expire_member,
    .force_rebalance = force_rebalance,
    .coordinator_moved = restart_deadlines,
};
