/* Free partitions go to the least loaded subscriber. Then the most loaded members hand partitions
 * down, one level at a time, which is the fewest moves when all subscribe alike. */
#include <stdlib.h>

#include "broker/group/consumer/assignor.h"

enum {
    END_OF_LIST = -1,
    /* One round evens out like subscriptions. A long chain of overlapping ones passes load along
     * slowly, and is left nearly even rather than holding up the broker. */
    MOST_ROUNDS = 64,
};

/* Where the search for an audience's least loaded member stands. */
struct search {
    int32_t least_load; /* No member held fewer when this was last worked out. */
    int32_t position;
};

struct donor {
    int32_t member;
    int32_t first_load;
    int32_t *link; /* To the first of its partitions that nobody has turned down this round. */
};

struct balance {
    const struct assignment_problem *problem;
    struct audiences audiences;
    struct search *searches;
    int32_t *audience_of_partition;
    int32_t *loads;
    /* Each member's partitions as a list, which starts with those it gained last. */
    int32_t *first_held;
    int32_t *next_held;
};

static int32_t least_loaded(struct balance *balance, int32_t audience)
{
    struct int32_array members = balance->audiences.members[audience];
    struct search *search = &balance->searches[audience];
    int32_t best = search->position;

    for (int32_t step = 0, at = best; step < members.count; step++) {
        int32_t load = balance->loads[members.items[at]];
        if (load < balance->loads[members.items[best]])
            best = at;
        if (load <= search->least_load)
            break;
        if (++at == members.count)
            at = 0;
    }
    search->position = best;
    search->least_load = balance->loads[members.items[best]];
    return members.items[best];
}

static void give(struct balance *balance, int32_t partition, int32_t member)
{
    balance->problem->owners[partition] = member;
    balance->next_held[partition] = balance->first_held[member];
    balance->first_held[member] = partition;
    balance->loads[member]++;
}

static void keep_owned_partitions(struct balance *balance)
{
    const struct assignment_problem *problem = balance->problem;

    for (int32_t topic = 0; topic < problem->topic_count; topic++) {
        int32_t end = problem->first_partition[topic + 1];
        for (int32_t partition = problem->first_partition[topic]; partition < end; partition++) {
            balance->audience_of_partition[partition] = balance->audiences.of_topic[topic];
            if (problem->owners[partition] != NOBODY)
                give(balance, partition, problem->owners[partition]);
        }
    }
}

struct ranked_topic {
    int32_t topic;
    int32_t subscribers;
};

static int by_fewest_subscribers(const void *left, const void *right)
{
    const struct ranked_topic *a = left, *b = right;
    return a->subscribers != b->subscribers ? a->subscribers - b->subscribers : a->topic - b->topic;
}

/* Topics with the least choice of member go first, so that the others can fill in around them. */
static void give_free_partitions(struct balance *balance)
{
    const struct assignment_problem *problem = balance->problem;
    const struct audiences *audiences = &balance->audiences;
    struct ranked_topic *order =
        arena_calloc(problem->scratch, problem->topic_count, sizeof *order);

    for (int32_t topic = 0; topic < problem->topic_count; topic++)
        order[topic] =
            (struct ranked_topic){topic, audiences->members[audiences->of_topic[topic]].count};
    if (audiences->count > 1)
        qsort(order, problem->topic_count, sizeof *order, by_fewest_subscribers);
    for (int32_t i = 0; i < problem->topic_count; i++) {
        int32_t topic = order[i].topic, end = problem->first_partition[topic + 1];
        if (order[i].subscribers == 0)
            continue;
        for (int32_t partition = problem->first_partition[topic]; partition < end; partition++)
            if (problem->owners[partition] == NOBODY)
                give(balance, partition, least_loaded(balance, audiences->of_topic[topic]));
    }
}

/* Moves one of the donor's partitions to a member that holds at least two fewer, if there is one.
 */
static bool donate(struct balance *balance, struct donor *donor)
{
    int32_t most_for_receiver = balance->loads[donor->member] - 2;

    for (; *donor->link != END_OF_LIST; donor->link = &balance->next_held[*donor->link]) {
        int32_t partition = *donor->link, audience = balance->audience_of_partition[partition];
        if (balance->searches[audience].least_load > most_for_receiver)
            continue;
        int32_t receiver = least_loaded(balance, audience);
        if (balance->loads[receiver] > most_for_receiver)
            continue;
        *donor->link = balance->next_held[partition];
        balance->loads[donor->member]--;
        give(balance, partition, receiver);
        return true;
    }
    return false;
}

static int by_greatest_load(const void *left, const void *right)
{
    const struct donor *a = left, *b = right;
    return a->first_load != b->first_load ? b->first_load - a->first_load : a->member - b->member;
}

/* Returns whether any partition moved. */
static bool level_once(struct balance *balance, struct donor *donors)
{
    int32_t count = balance->problem->member_count;
    bool moved = false;

    for (int32_t member = 0; member < count; member++)
        donors[member] =
            (struct donor){member, balance->loads[member], &balance->first_held[member]};
    qsort(donors, count, sizeof *donors, by_greatest_load);
    for (int32_t audience = 0; audience < balance->audiences.count; audience++)
        balance->searches[audience].least_load = donors[count - 1].first_load;

    for (int32_t level = donors[0].first_load; level >= donors[count - 1].first_load + 2; level--)
        for (int32_t i = 0; i < count && donors[i].first_load >= level; i++)
            if (balance->loads[donors[i].member] >= level)
                moved |= donate(balance, &donors[i]);
    return moved;
}

void assign_uniform(const struct assignment_problem *problem)
{
    struct arena *scratch = problem->scratch;
    int32_t partition_count = problem->first_partition[problem->topic_count];
    struct balance balance = {
        .problem = problem,
        .audiences = assignor_find_audiences(problem),
        .audience_of_partition = arena_alloc(scratch, partition_count * sizeof(int32_t)),
        .loads = arena_calloc(scratch, problem->member_count, sizeof(int32_t)),
        .first_held = arena_alloc(scratch, problem->member_count * sizeof(int32_t)),
        .next_held = arena_alloc(scratch, partition_count * sizeof(int32_t)),
    };
    struct donor *donors = arena_alloc(scratch, problem->member_count * sizeof *donors);

    if (problem->member_count == 0)
        return;
    balance.searches = arena_calloc(scratch, balance.audiences.count, sizeof *balance.searches);
    for (int32_t member = 0; member < problem->member_count; member++)
        balance.first_held[member] = END_OF_LIST;
    keep_owned_partitions(&balance);
    give_free_partitions(&balance);
    for (int round = 0; round < MOST_ROUNDS; round++)
        if (!level_once(&balance, donors))
            break;
}
