#include "broker/base/random.h"
#include "broker/group/consumer/assignor.h"
#include "tests/unit/support/suite.h"

enum {
    MOST_TOPICS = 12,
    MOST_MEMBERS = 16,
    MOST_PER_TOPIC = 20,
    SEEDS = 2000,
};

/* Each member has a subscription of its own, with a bit for each topic. */
struct example {
    int32_t topic_count;
    int32_t first[MOST_TOPICS + 1];
    int32_t member_count;
    uint32_t subscribes[MOST_MEMBERS];
    int32_t owners[MOST_TOPICS * MOST_PER_TOPIC];
    int32_t loads[MOST_MEMBERS];
};

static bool subscribes(const struct example *example, int32_t member, int32_t topic)
{
    return (example->subscribes[member] >> topic & 1) != 0;
}

static void add_topic(struct example *example, int32_t partition_count)
{
    int32_t first = example->first[example->topic_count];

    for (int32_t i = 0; i < partition_count; i++)
        example->owners[first + i] = NOBODY;
    example->first[++example->topic_count] = first + partition_count;
}

/* Returns how many partitions left a member. */
static int32_t assign(struct example *example, enum assignor_id assignor)
{
    struct arena arena = {0};
    struct example before = *example;
    struct int32_array subscriptions[MOST_MEMBERS] = {0};
    int32_t own[MOST_MEMBERS], moved = 0;

    for (int32_t member = 0; member < example->member_count; member++) {
        own[member] = member;
        example->loads[member] = 0;
        for (int32_t topic = 0; topic < example->topic_count; topic++)
            if (subscribes(example, member, topic))
                int32_array_add(&arena, &subscriptions[member], topic);
    }
    assignors[assignor].assign(&(struct assignment_problem){
        example->topic_count, example->first, example->member_count, subscriptions,
        example->member_count, own, example->owners, &arena});
    for (int32_t i = 0; i < example->first[example->topic_count]; i++) {
        moved += before.owners[i] != NOBODY && before.owners[i] != example->owners[i];
        if (example->owners[i] != NOBODY)
            example->loads[example->owners[i]]++;
    }
    arena_free(&arena);
    return moved;
}

static struct example random_example(struct random *random, bool alike)
{
    struct example example = {.member_count = 1 + random_below(random, MOST_MEMBERS - 1)};

    for (uint64_t left = random_below(random, MOST_TOPICS + 1); left > 0; left--)
        add_topic(&example, 1 + random_below(random, MOST_PER_TOPIC));
    for (int32_t member = 0; member < MOST_MEMBERS; member++)
        example.subscribes[member] = alike ? UINT32_MAX : (uint32_t)random_next(random);
    return example;
}

static bool is_even(const struct example *example)
{
    for (int32_t topic = 0; topic < example->topic_count; topic++) {
        for (int32_t i = example->first[topic]; i < example->first[topic + 1]; i++) {
            int32_t owner = example->owners[i];
            if (owner != NOBODY && !subscribes(example, owner, topic))
                return false;
            for (int32_t member = 0; member < example->member_count; member++)
                if (subscribes(example, member, topic) &&
                    (owner == NOBODY || example->loads[owner] >= example->loads[member] + 2))
                    return false;
        }
    }
    return true;
}

START_TEST(uniform_evens_out_differing_subscriptions_and_then_rests)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        struct random random = {seed};
        struct example example = random_example(&random, false);

        assign(&example, ASSIGNOR_UNIFORM);
        ck_assert_msg(is_even(&example), "seed %d", seed);
        example.member_count = MOST_MEMBERS;
        assign(&example, ASSIGNOR_UNIFORM);
        ck_assert_msg(is_even(&example), "seed %d, after joins", seed);
        ck_assert_msg(assign(&example, ASSIGNOR_UNIFORM) == 0, "seed %d", seed);
    }
}
END_TEST

START_TEST(uniform_moves_only_a_newcomers_share_and_nothing_on_a_leave)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        struct random random = {seed};
        struct example example = random_example(&random, true);
        int32_t total = example.first[example.topic_count];

        assign(&example, ASSIGNOR_UNIFORM);
        example.member_count++;
        ck_assert_int_eq(assign(&example, ASSIGNOR_UNIFORM), total / example.member_count);
        ck_assert_msg(is_even(&example), "seed %d", seed);

        example.member_count--;
        for (int32_t i = 0; i < total; i++)
            if (example.owners[i] == example.member_count)
                example.owners[i] = NOBODY;
        ck_assert_int_eq(assign(&example, ASSIGNOR_UNIFORM), 0);
        ck_assert_msg(is_even(&example), "seed %d, after the leave", seed);
    }
}
END_TEST

START_TEST(range_deals_consecutive_runs_and_keeps_equal_topics_together)
{
    struct example example = {.member_count = 3, .subscribes = {0x3, 0x7, 0x7}};
    const int32_t expected[] = {0, 0, 1, 1, 2, 0, 0, 1, 1, 2, 1, 1, 2, NOBODY};

    add_topic(&example, 5);
    add_topic(&example, 5);
    add_topic(&example, 3);
    add_topic(&example, 1);
    assign(&example, ASSIGNOR_RANGE);
    ck_assert_mem_eq(example.owners, expected, sizeof expected);
}
END_TEST

START_TEST(range_gives_each_topic_to_its_own_subscribers)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        struct random random = {seed};
        struct example example = random_example(&random, false);

        assign(&example, ASSIGNOR_RANGE);
        for (int32_t topic = 0; topic < example.topic_count; topic++) {
            int32_t next = example.first[topic], end = example.first[topic + 1];
            for (int32_t member = 0; member < example.member_count; member++) {
                if (!subscribes(&example, member, topic) || next == end)
                    continue;
                ck_assert_int_eq(example.owners[next], member);
                while (next < end && example.owners[next] == member)
                    next++;
            }
            ck_assert(next == end || example.owners[next] == NOBODY);
        }
    }
}
END_TEST

RUN_TESTS(NULL, NULL, uniform_evens_out_differing_subscriptions_and_then_rests,
          uniform_moves_only_a_newcomers_share_and_nothing_on_a_leave,
          range_deals_consecutive_runs_and_keeps_equal_topics_together,
          range_gives_each_topic_to_its_own_subscribers)
