/* Times the assignors on 1,000 members and 50,000 partitions. Prints one JSON line per case, with
 * the median processor time of RUNS runs. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "broker/base/random.h"
#include "broker/group/consumer/assignor.h"

enum {
    MEMBERS = 1000,
    PARTITIONS = 50000,
    RUNS = 11,
};

struct shape {
    const char *name;
    int32_t topics;
    int32_t subscriptions; /* Each but the first is a random half of the topics. */
};

struct change {
    const char *name;
    int32_t members_before;
};

static const struct shape shapes[] = {
    {"1 topic", 1, 1},
    {"1,000 topics", 1000, 1},
    {"50,000 topics", PARTITIONS, 1},
    {"1,000 topics, 10 subscriptions", 1000, 10},
    {"1,000 topics, 1,000 subscriptions", 1000, MEMBERS},
};

static const struct change changes[] = {
    {"all join", 0},
    {"one joins", MEMBERS - 1},
    {"999 join one", 1},
};

static struct assignment_problem build_problem(const struct shape *shape, struct arena *arena)
{
    struct random random = {1};
    int32_t *first = arena_calloc(arena, shape->topics + 1, sizeof *first);
    int32_t *chosen = arena_calloc(arena, MEMBERS, sizeof *chosen);
    struct int32_array *subscriptions =
        arena_calloc(arena, shape->subscriptions, sizeof *subscriptions);

    for (int32_t topic = 0; topic <= shape->topics; topic++)
        first[topic] = topic * (PARTITIONS / shape->topics);
    for (int32_t i = 0; i < shape->subscriptions; i++)
        for (int32_t topic = 0; topic < shape->topics; topic++)
            if (i == 0 || random_below(&random, 2) == 0)
                int32_array_add(arena, &subscriptions[i], topic);
    for (int32_t member = 0; member < MEMBERS; member++)
        chosen[member] = member % shape->subscriptions;
    return (struct assignment_problem){
        .topic_count = shape->topics,
        .first_partition = first,
        .subscription_count = shape->subscriptions,
        .subscriptions = subscriptions,
        .member_subscription = chosen,
        .owners = arena_calloc(arena, PARTITIONS, sizeof(int32_t)),
    };
}

static double timed_assign_ms(const struct assignor *assignor, struct assignment_problem problem,
                              int32_t members)
{
    struct arena scratch = {0};
    clock_t start = clock();

    problem.member_count = members;
    problem.scratch = &scratch;
    assignor->assign(&problem);
    arena_free(&scratch);
    return (double)(clock() - start) * 1000 / CLOCKS_PER_SEC;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void measure(const struct assignor *assignor, const struct shape *shape,
                    const struct change *change)
{
    struct arena arena = {0};
    struct assignment_problem problem = build_problem(shape, &arena);
    double times_ms[RUNS];

    for (int run = 0; run < RUNS; run++) {
        for (int32_t partition = 0; partition < PARTITIONS; partition++)
            problem.owners[partition] = NOBODY;
        timed_assign_ms(assignor, problem, change->members_before);
        times_ms[run] = timed_assign_ms(assignor, problem, MEMBERS);
    }
    qsort(times_ms, RUNS, sizeof *times_ms, by_value);
    printf("{\"assignor\":\"%s\",\"shape\":\"%s\",\"change\":\"%s\",\"ms\":%.2f}\n", assignor->name,
           shape->name, change->name, times_ms[RUNS / 2]);
    arena_free(&arena);
}

int main(void)
{
    for (size_t assignor = 0; assignor < ASSIGNOR_COUNT; assignor++)
        for (size_t shape = 0; shape < COUNT_OF(shapes); shape++)
            for (size_t change = 0; change < COUNT_OF(changes); change++)
                measure(&assignors[assignor], &shapes[shape], &changes[change]);
    return 0;
}
