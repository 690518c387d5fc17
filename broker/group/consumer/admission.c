#include "broker/group/consumer/admission.h"

#include "broker/group/consumer/matcher.h"

static bool find_by_id(const struct group *group, struct bytes member_id,
                       struct consumer **consumer, struct verdict *verdict)
{
    *consumer = consumer_of(group_find_member(group, member_id));
    if (*consumer != NULL)
        return true;
    verdict_refuse(verdict, KAFKA_UNKNOWN_MEMBER_ID, "Member %.*s is not a member of group %.*s.",
                   BYTES_ARGS(member_id), BYTES_ARGS(group->id));
    return false;
}

bool consumer_find(const struct group *group, struct bytes member_id, struct bytes instance_id,
                   struct consumer **consumer, struct verdict *verdict)
{
    if (bytes_is_null(instance_id))
        return find_by_id(group, member_id, consumer, verdict);
    *consumer = consumer_of(group_find_static_member(group, instance_id));
    if (*consumer == NULL) {
        verdict_refuse(verdict, KAFKA_UNKNOWN_MEMBER_ID, "Instance id %.*s is unknown.",
                       BYTES_ARGS(instance_id));
        return false;
    }
    struct bytes holder = (*consumer)->member.identity.id;
    return bytes_equal(holder, member_id) ||
           verdict_refuse(verdict, KAFKA_FENCED_INSTANCE_ID,
                          "Static member %.*s with instance id %.*s was fenced by member %.*s.",
                          BYTES_ARGS(member_id), BYTES_ARGS(instance_id), BYTES_ARGS(holder));
}

bool consumer_check_room(const struct group *group, struct bytes member_id,
                         struct bytes instance_id, struct verdict *verdict)
{
    int32_t most = group->groups->env->settings->group_consumer_max_size;

    return group_member_count(group) < most || group_find_member(group, member_id) != NULL ||
           (!bytes_is_null(instance_id) && group_find_static_member(group, instance_id) != NULL) ||
           verdict_refuse(verdict, KAFKA_GROUP_MAX_SIZE_REACHED,
                          "The consumer group has reached its maximum capacity of %d members.",
                          most);
}

static bool refuse_regex(struct verdict *verdict, struct bytes regex, const char *fault)
{
    return verdict_refuse(verdict, KAFKA_INVALID_REGULAR_EXPRESSION,
                          "SubscribedTopicRegex `%.*s` is not a valid regular expression: %s.",
                          BYTES_ARGS(regex), fault);
}

static bool refuse_at_limit(struct verdict *verdict, const char *setting)
{
    return verdict_refuse(verdict, KAFKA_GROUP_MAX_SIZE_REACHED,
                          "The broker is at its limit of %s.", setting);
}

static bool check_regex(struct groups *groups, const struct consumer_group *group,
                        struct bytes regex, struct verdict *verdict)
{
    static const struct subscriptions none;
    const struct subscriptions *all = group != NULL ? &group->subscriptions : &none;
    const char *fault;

    if (subscriptions_find_pattern(all, regex) != NULL)
        return true;
    struct matcher *matcher = matcher_new(regex, 0, &fault);
    if (matcher == NULL)
        return refuse_regex(verdict, regex, fault);
    matcher_free(matcher);
    return env_admits(groups->env, SETTING_ID_group_consumer_max_regexes,
                      HASH_CNT(by_regex, all->patterns) + 1) ||
           refuse_at_limit(verdict, "group.consumer.max.regexes");
}

bool consumer_check_profile(struct groups *groups, const struct group *group,
                            const struct consumer *consumer, const struct consumer_profile *profile,
                            struct verdict *verdict)
{
    int64_t growth = consumer_profile_bytes(profile) - (consumer ? consumer->profile_bytes : 0);

    if (profile->regex.size > 0 &&
        !check_regex(groups, consumer_group_of(group), profile->regex, verdict))
        return false;
    if (group == NULL && !groups_admit_group(groups))
        return refuse_at_limit(verdict, "max.groups");
    if (consumer == NULL && !groups_admit_member(groups))
        return refuse_at_limit(verdict, "max.group.members");
    return groups_admit_metadata(groups, growth) ||
           refuse_at_limit(verdict, "max.group.metadata.bytes");
}
