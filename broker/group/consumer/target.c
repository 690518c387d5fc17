#include "broker/group/consumer/target.h"

#include <stdlib.h>

/* Steps through the assignors that the list names, and gives NULL at its end. */
static const struct assignor *next_listed(const char **list)
{
    const struct assignor *assignor = NULL;

    while (assignor == NULL && *(*list += strspn(*list, ", ")) != '\0') {
        size_t size = strcspn(*list, ", ");
        assignor = assignor_find((struct bytes){*list, size});
        *list += size;
    }
    return assignor;
}

static bool is_enabled(const struct settings *settings, const struct assignor *assignor)
{
    const char *list = settings->group_consumer_assignors;

    for (const struct assignor *listed; (listed = next_listed(&list)) != NULL;)
        if (listed == assignor)
            return true;
    return false;
}

bool target_check_assignor(const struct settings *settings, struct bytes name,
                           struct verdict *verdict)
{
    struct bytes names = BYTES("");

    if (is_enabled(settings, assignor_find(name)))
        return true;
    for (size_t i = 0; i < ASSIGNOR_COUNT; i++)
        if (is_enabled(settings, &assignors[i]))
            names = arena_printf(verdict->arena, "%s%s%s", names.data, names.size > 0 ? ", " : "",
                                 assignors[i].name);
    return verdict_refuse(verdict, KAFKA_UNSUPPORTED_ASSIGNOR,
                          "ServerAssignor %.*s is not supported. Supported assignors: %s.",
                          BYTES_ARGS(name), names.data);
}

const struct assignor *target_assignor(const struct settings *settings,
                                       const int32_t votes[ASSIGNOR_COUNT])
{
    const char *list = settings->group_consumer_assignors;
    const struct assignor *elected = next_listed(&list);
    int32_t most = 0;

    for (size_t i = 0; i < ASSIGNOR_COUNT; i++) {
        if (votes[i] > most && is_enabled(settings, &assignors[i])) {
            elected = &assignors[i];
            most = votes[i];
        }
    }
    return elected != NULL ? elected : &assignors[ASSIGNOR_UNIFORM];
}

struct numbered_topic {
    const struct topic *topic;
    int32_t number;
    UT_hash_handle by_id;
};

/* The group in the numbers that assignors work with. */
struct numbering {
    struct assignment_problem problem;
    struct numbered_topic *topics; /* In order of id, as in a partition set. */
    struct consumer **members;
};

static struct numbered_topic *find_topic(const struct numbering *numbering, struct uuid id)
{
    struct numbered_topic *found;
    HASH_FIND(by_id, numbering->topics, &id, sizeof id, found);
    return found;
}

static int by_topic_id(const struct numbered_topic *a, const struct numbered_topic *b)
{
    return memcmp(&a->topic->id, &b->topic->id, sizeof a->topic->id);
}

static void number_topics(struct numbering *numbering, const struct subscriptions *all)
{
    struct assignment_problem *problem = &numbering->problem;
    struct numbered_topic *each;

    FOR_EACH_SUBSCRIPTION (subscription, all) {
        struct topic_array topics = subscription_topics(all, subscription);
        FOR_EACH (topic, topics) {
            if (find_topic(numbering, (*topic)->id) != NULL)
                continue;
            each = arena_calloc(problem->scratch, 1, sizeof *each);
            each->topic = *topic;
            HASH_ADD_KEYPTR(by_id, numbering->topics, &(*topic)->id, sizeof(struct uuid), each);
        }
    }
    HASH_SRT(by_id, numbering->topics, by_topic_id);

    int32_t *first =
        arena_calloc(problem->scratch, HASH_CNT(by_id, numbering->topics) + 1, sizeof *first);
    for (each = numbering->topics; each != NULL; each = each->by_id.next) {
        each->number = problem->topic_count++;
        first[each->number + 1] = first[each->number] + each->topic->partition_count;
    }
    problem->first_partition = first;
}

static void number_subscriptions(struct numbering *numbering, const struct subscriptions *all)
{
    struct assignment_problem *problem = &numbering->problem;
    struct int32_array *lists =
        arena_calloc(problem->scratch, HASH_CNT(by_key, all->by_key), sizeof *lists);

    FOR_EACH_SUBSCRIPTION (subscription, all) {
        struct topic_array topics = subscription_topics(all, subscription);
        struct int32_array *list = &lists[subscription->number = problem->subscription_count++];
        ARRAY_RESERVE(problem->scratch, list, topics.count);
        FOR_EACH (topic, topics)
            list->items[list->count++] = find_topic(numbering, (*topic)->id)->number;
    }
    problem->subscriptions = lists;
}

/* Static members come first, so that they keep their ranges across restarts. */
static int by_instance_then_id(const void *left, const void *right)
{
    const struct member *a = &(*(struct consumer *const *)left)->member;
    const struct member *b = &(*(struct consumer *const *)right)->member;

    if (member_is_static(a) != member_is_static(b))
        return member_is_static(a) ? -1 : 1;
    return member_is_static(a) ? bytes_compare(a->identity.instance_id, b->identity.instance_id)
                               : bytes_compare(a->identity.id, b->identity.id);
}

static void number_members(struct numbering *numbering, const struct consumer_group *group,
                           bool sorted)
{
    struct assignment_problem *problem = &numbering->problem;
    size_t count = group_member_count(group->core);
    int32_t *subscriptions = arena_calloc(problem->scratch, count, sizeof *subscriptions);

    numbering->members = arena_calloc(problem->scratch, count, sizeof *numbering->members);
    FOR_EACH_CONSUMER (consumer, group)
        numbering->members[problem->member_count++] = consumer;
    if (sorted)
        qsort(numbering->members, count, sizeof *numbering->members, by_instance_then_id);
    for (size_t i = 0; i < count; i++)
        subscriptions[i] = numbering->members[i]->subscription->number;
    problem->member_subscription = subscriptions;
}

static void enter_previous_target(const struct numbering *numbering, int32_t member)
{
    const struct assignment_problem *problem = &numbering->problem;
    const struct consumer *consumer = numbering->members[member];
    const struct numbered_topic *topic = NULL;

    FOR_EACH (held, consumer->target) {
        if (topic == NULL || !uuid_equal(topic->topic->id, held->topic_id))
            topic = topic_array_includes(consumer->subscription->topics, held->topic_id)
                        ? find_topic(numbering, held->topic_id)
                        : NULL;
        if (topic != NULL && held->index < topic->topic->partition_count)
            problem->owners[problem->first_partition[topic->number] + held->index] = member;
    }
}

static void enter_previous_targets(struct numbering *numbering)
{
    struct assignment_problem *problem = &numbering->problem;
    int32_t total = problem->first_partition[problem->topic_count];

    problem->owners = arena_alloc(problem->scratch, total * sizeof *problem->owners);
    for (int32_t partition = 0; partition < total; partition++)
        problem->owners[partition] = NOBODY;
    for (int32_t member = 0; member < problem->member_count; member++)
        enter_previous_target(numbering, member);
}

/* One set for each member. */
static struct partition_set *read_targets(const struct numbering *numbering)
{
    const struct assignment_problem *problem = &numbering->problem;
    struct arena *scratch = problem->scratch;
    struct partition_set *targets = arena_calloc(scratch, problem->member_count, sizeof *targets);
    int32_t *sizes = arena_calloc(scratch, problem->member_count, sizeof *sizes);
    const int32_t *owner = problem->owners;

    for (int32_t i = 0; i < problem->first_partition[problem->topic_count]; i++)
        sizes[problem->owners[i]]++;
    for (int32_t member = 0; member < problem->member_count; member++)
        targets[member].items = arena_alloc(scratch, sizes[member] * sizeof *targets->items);
    for (struct numbered_topic *each = numbering->topics; each != NULL; each = each->by_id.next) {
        for (int32_t index = 0; index < each->topic->partition_count; index++) {
            struct partition_set *target = &targets[*owner++];
            target->items[target->count++] = (struct assigned_partition){each->topic->id, index};
        }
    }
    return targets;
}

/* Each partition comes to be in one member's target, and in what one member holds. */
static bool admit_partitions(const struct consumer_group *group,
                             const struct assignment_problem *problem)
{
    int64_t added = problem->first_partition[problem->topic_count];

    FOR_EACH_CONSUMER (consumer, group)
        added -= consumer->target.count;
    return groups_admit_metadata(group->core->groups,
                                 2 * added * (int64_t)sizeof(struct assigned_partition));
}

static void stage_targets(struct consumer_group *group, struct numbering *numbering)
{
    const struct env *env = group->env;
    const struct assignor *assignor = target_assignor(env->settings, group->assignor_votes);

    number_subscriptions(numbering, &group->subscriptions);
    number_members(numbering, group, assignor->depends_on_member_order);
    enter_previous_targets(numbering);
    assignor->assign(&numbering->problem);

    struct partition_set *targets = read_targets(numbering);
    for (int32_t i = 0; i < numbering->problem.member_count; i++) {
        struct consumer_seat_key key = consumer_key(numbering->members[i]);
        if (!partition_set_equal(targets[i], numbering->members[i]->target))
            consumer_stage_target(env->store, &key, targets[i]);
    }
    consumer_stage_group(env->store, group->core->id,
                         &(struct consumer_group_record){
                             .epoch = group->record.epoch,
                             .assignment_epoch = group->record.epoch,
                             .assigned_at_ms = env->clock->now_ms,
                             .topics_hash = (int64_t)subscriptions_hash(&group->subscriptions),
                         });
}

bool target_stage(struct consumer_group *group)
{
    struct arena scratch = {0};
    struct numbering numbering = {.problem.scratch = &scratch};

    number_topics(&numbering, &group->subscriptions);
    bool is_admitted = admit_partitions(group, &numbering.problem);
    if (is_admitted)
        stage_targets(group, &numbering);
    HASH_CLEAR(by_id, numbering.topics);
    arena_free(&scratch);
    return is_admitted;
}
