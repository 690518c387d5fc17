/* Random joins, leaves, crashes, lost replies, topic changes and restarts, in both protocols. No
 * partition may ever have two owners, and once the trouble stops the group must settle.
 * MUSTER_PROPERTY_SEEDS sets how many seeds run. */
#include <stdlib.h>

#include "broker/group/member.h"
#include "tests/unit/support/consumers.h"
#include "tests/unit/support/suite.h"

enum {
    USUAL_SEEDS = 120,
    SEATS = 7,
    STEPS = 400,
    TICK_MS = 3000,
    TICKS_TO_SETTLE = 60,
};

struct run {
    int seed;
    struct random random;
    struct world *world;
    bool has_classic_members;
    bool is_durable;
    struct model_consumer seats[SEATS]; /* Those with a name are running. */
    int started;
};

static const struct {
    const char *regex;
    unsigned topics;
} patterns[] = {{NULL, 0}, {NULL, 0}, {NULL, 0}, {"t[01]", 0x3}, {"t.", 0xF}};

#define FOR_EACH_RUNNING(consumer, run)                                                            \
    for (struct model_consumer *consumer = (run)->seats; consumer < (run)->seats + SEATS;          \
         consumer++)                                                                               \
        if (consumer->name != NULL)

static int below(struct run *run, int bound)
{
    return (int)random_below(&run->random, bound);
}

static struct topic *find_topic(const struct run *run, int number)
{
    return cluster_find_topic(run->world->broker->cluster, model_topic_name(run->world, number));
}

/* Returns the partitions of the topic that have an owner. */
static uint64_t check_single_owners(struct run *run, int number)
{
    const struct topic *topic = find_topic(run, number);
    uint64_t owned = 0;

    FOR_EACH_RUNNING(consumer, run)
    {
        if (topic == NULL || !uuid_equal(consumer->owned.topic_ids[number], topic->id))
            continue;
        if ((owned & consumer->owned.bits[number]) != 0)
            ck_abort_msg("seed %d: %s shares a partition of t%d", run->seed, consumer->name,
                         number);
        owned |= consumer->owned.bits[number];
    }
    return owned;
}

static void step(struct run *run, struct model_consumer *consumer, bool loses_reply)
{
    enum kafka_error error = model_step(consumer, loses_reply);

    /* A real client gives up on this one. */
    if (error == KAFKA_UNRELEASED_INSTANCE_ID)
        consumer->name = NULL;
    else if (error != KAFKA_NONE && error != KAFKA_FENCED_MEMBER_EPOCH && !consumer->is_classic)
        ck_abort_msg("seed %d: %s got %s", run->seed, consumer->name, kafka_error_name(error));
    for (int number = 0; number < MODEL_TOPICS; number++)
        check_single_owners(run, number);
}

static void subscribe(struct run *run, struct model_consumer *consumer)
{
    consumer->topics = below(run, 2) == 0 ? 0x3 : below(run, 1 << MODEL_TOPICS);
    if (!consumer->is_classic)
        consumer->regex = patterns[below(run, COUNT_OF(patterns))].regex;
    consumer->must_send_all = true;
}

static void start(struct run *run, struct model_consumer *consumer)
{
    static const char *const assignors[] = {NULL, NULL, "uniform", "range"};
    struct arena *arena = &run->world->arena;

    *consumer = (struct model_consumer){
        .world = run->world,
        .name = arena_printf(arena, "m%d", run->started++).data,
        .assignor = assignors[below(run, COUNT_OF(assignors))],
        .is_classic = run->has_classic_members && below(run, 3) > 0,
    };
    if (!consumer->is_classic && below(run, 3) == 0)
        consumer->instance_id = arena_printf(arena, "seat%d", (int)(consumer - run->seats)).data;
    subscribe(run, consumer);
    step(run, consumer, false);
}

/* Time passes only with every running member heard from, so that none is a zombie. */
static void tick(struct run *run)
{
    for (int round = 0; round < 2; round++) {
        FOR_EACH_RUNNING(consumer, run)
        {
            model_release(consumer);
            step(run, consumer, false);
        }
    }
    world_advance_ms(run->world, TICK_MS);
}

static void change_topic(struct run *run)
{
    int number = below(run, MODEL_TOPICS);
    struct topic *topic = find_topic(run, number);
    int32_t size = (topic != NULL ? topic->partition_count : 0) + 1 + below(run, 5);

    if (topic != NULL && (size > 16 || below(run, 3) == 0))
        ck_assert(topic_delete(topic));
    else
        model_size_topic(run->world, number, size);
    /* Classic members watch the metadata themselves. */
    FOR_EACH_RUNNING(consumer, run)
    consumer->must_send_all |= consumer->is_classic;
}

static void restart(struct run *run)
{
    FOR_EACH_RUNNING(consumer, run)
    model_disconnect(consumer);
    if (run->is_durable)
        world_restart(run->world);
}

static void disturb(struct run *run)
{
    struct model_consumer *consumer = &run->seats[below(run, SEATS)];
    int roll = below(run, 100);

    if (roll < 5) {
        tick(run);
    } else if (roll < 8) {
        change_topic(run);
    } else if (roll < 9) {
        restart(run);
    } else if (consumer->name == NULL) {
        if (roll < 35)
            start(run, consumer);
    } else if (roll < 15) {
        if (roll < 14)
            model_leave(consumer);
        model_disconnect(consumer);
        consumer->name = NULL;
    } else if (roll < 19) {
        subscribe(run, consumer);
    } else if (roll < 35) {
        model_release(consumer);
    } else {
        step(run, consumer, roll < 48);
    }
}

static unsigned wanted_topics(const struct model_consumer *consumer)
{
    unsigned topics = consumer->topics;

    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (patterns[i].regex == consumer->regex)
            topics |= patterns[i].topics;
    return topics;
}

static void check_settled(struct run *run)
{
    const struct group *group = groups_find(run->world->broker->groups, BYTES("g"));
    unsigned wanted = 0;
    int running = 0;

    FOR_EACH_RUNNING(consumer, run)
    {
        running++;
        wanted |= wanted_topics(consumer);
        for (int number = 0; number < MODEL_TOPICS; number++)
            ck_assert_msg(consumer->owned.bits[number] == 0 ||
                              (wanted_topics(consumer) >> number & 1),
                          "seed %d: %s holds unwanted t%d", run->seed, consumer->name, number);
    }
    ck_assert_msg(group_member_count(group) == running, "seed %d: %d members for %d clients",
                  run->seed, group_member_count(group), running);
    ck_assert_msg(strcmp(group_summarize(group).state, running > 0 ? "Stable" : "Empty") == 0,
                  "seed %d: the group is %s", run->seed, group_summarize(group).state);
    for (int number = 0; number < MODEL_TOPICS; number++) {
        const struct topic *topic = find_topic(run, number);
        if (topic != NULL && (wanted >> number & 1))
            ck_assert_msg(check_single_owners(run, number) == (1ULL << topic->partition_count) - 1,
                          "seed %d: t%d is not wholly owned", run->seed, number);
    }
}

static void run_seed(int seed)
{
    struct run run = {seed, {seed}, .has_classic_members = seed % 2, .is_durable = seed % 3 == 0};

    run.world = world_new(run.is_durable ? "memory=false" : "memory=true", "fsync=false",
                          seed % 5 < 2 ? "group.consumer.assignment.interval.ms=1000"
                                       : "group.consumer.assignment.interval.ms=0",
                          NULL);
    model_size_topic(run.world, 0, 6);
    for (int i = 0; i < STEPS; i++)
        disturb(&run);
    for (int i = 0; i < TICKS_TO_SETTLE; i++)
        tick(&run);
    check_settled(&run);
    world_free(run.world);
}

START_TEST(no_partition_has_two_owners_and_the_group_settles)
{
    const char *given = getenv("MUSTER_PROPERTY_SEEDS");
    long seeds = given != NULL ? strtol(given, NULL, 10) : USUAL_SEEDS;

    for (int seed = 0; seed < seeds; seed++)
        run_seed(seed);
}
END_TEST

RUN_TESTS(NULL, NULL, no_partition_has_two_owners_and_the_group_settles)
