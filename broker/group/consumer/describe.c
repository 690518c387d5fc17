/* ConsumerGroupDescribe. */
#include "broker/group/consumer/consumer.h"
#include "broker/group/consumer/target.h"

enum {
    CLASSIC_MEMBER_TYPE = 0,
    CONSUMER_MEMBER_TYPE = 1,
};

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

void consumer_group_describe(const struct groups *groups,
                             struct consumer_group_describe_response_group *described,
                             struct arena *arena)
{
    const struct group *core = groups_find(groups, described->group_id);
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
    FOR_EACH_CONSUMER(consumer, group)
    *consumer_group_describe_response_member_add(arena, &described->members) =
        describe_member(consumer, arena);
}
