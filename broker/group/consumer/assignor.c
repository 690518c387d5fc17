#include "broker/group/consumer/assignor.h"

const struct assignor assignors[ASSIGNOR_COUNT] = {
    [ASSIGNOR_UNIFORM] = {"uniform", false, assign_uniform},
    [ASSIGNOR_RANGE] = {"range", true, assign_range},
};

const struct assignor *assignor_find(struct bytes name)
{
    for (size_t i = 0; i < ASSIGNOR_COUNT; i++)
        if (bytes_equal(name, bytes_of(assignors[i].name)))
            return &assignors[i];
    return NULL;
}

struct audience_split {
    int32_t size;
    int32_t subscribed; /* How many of its topics the subscription at hand includes, */
    int32_t successor;  /* and the audience that those go to, or 0 until that is settled. */
};

/* Parts the topics of a subscription from the others that shared an audience with them. */
static void split_audiences(struct audiences *audiences, struct audience_split *splits,
                            struct int32_array topics)
{
    FOR_EACH (topic, topics)
        splits[audiences->of_topic[*topic]].subscribed++;
    FOR_EACH (topic, topics) {
        struct audience_split *split = &splits[audiences->of_topic[*topic]];
        if (split->successor == 0 && split->subscribed > 0 && split->subscribed < split->size)
            split->successor = audiences->count++;
        if (split->successor == 0) {
            split->subscribed = 0;
            continue;
        }
        audiences->of_topic[*topic] = split->successor;
        splits[split->successor].size++;
        split->size--;
        if (--split->subscribed == 0)
            split->successor = 0;
    }
}

/* For each subscription, the distinct audiences that its members belong to. */
static struct int32_array *audiences_by_subscription(const struct assignment_problem *problem,
                                                     const struct audiences *audiences)
{
    struct arena *scratch = problem->scratch;
    struct int32_array *lists = arena_calloc(scratch, problem->subscription_count, sizeof *lists);
    int32_t *listed_up_to = arena_calloc(scratch, audiences->count, sizeof *listed_up_to);

    for (int32_t i = 0; i < problem->subscription_count; i++) {
        ARRAY_RESERVE(scratch, &lists[i], problem->subscriptions[i].count);
        FOR_EACH (topic, problem->subscriptions[i]) {
            int32_t audience = audiences->of_topic[*topic];
            if (listed_up_to[audience] <= i)
                lists[i].items[lists[i].count++] = audience;
            listed_up_to[audience] = i + 1;
        }
    }
    return lists;
}

static void enrol_members(const struct assignment_problem *problem, struct audiences *audiences)
{
    const struct int32_array *lists = audiences_by_subscription(problem, audiences);
    int32_t *sizes = arena_calloc(problem->scratch, audiences->count, sizeof *sizes);

    for (int32_t member = 0; member < problem->member_count; member++)
        FOR_EACH (audience, lists[problem->member_subscription[member]])
            sizes[*audience]++;
    for (int32_t audience = 0; audience < audiences->count; audience++)
        ARRAY_RESERVE(problem->scratch, &audiences->members[audience], sizes[audience]);
    for (int32_t member = 0; member < problem->member_count; member++) {
        FOR_EACH (audience, lists[problem->member_subscription[member]]) {
            struct int32_array *members = &audiences->members[*audience];
            members->items[members->count++] = member;
        }
    }
}

struct audiences assignor_find_audiences(const struct assignment_problem *problem)
{
    struct arena *scratch = problem->scratch;
    struct audience_split *splits = arena_calloc(scratch, problem->topic_count + 1, sizeof *splits);
    struct audiences audiences = {
        .count = 1,
        .of_topic = arena_calloc(scratch, problem->topic_count, sizeof(int32_t)),
    };

    splits[0].size = problem->topic_count;
    for (int32_t i = 0; i < problem->subscription_count; i++)
        split_audiences(&audiences, splits, problem->subscriptions[i]);
    audiences.members = arena_calloc(scratch, audiences.count, sizeof *audiences.members);
    enrol_members(problem, &audiences);
    return audiences;
}
