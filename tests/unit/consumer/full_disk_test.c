/* The disk fills at each write of a story in turn. No partition ever has two owners, and the group
 * settles once there is room, in a state that a restart keeps. */
#include "tests/unit/support/consumers.h"
#include "tests/unit/support/full_journal.h"
#include "tests/unit/support/suite.h"

enum {
    PARTITIONS = 6,
    ROUND_MS = 5000,
    ROUNDS_TO_EXPIRE = 12,
    ROUNDS_TO_SETTLE = 8,
};

enum {
    CLASSIC,
    STATIC,
    DYNAMIC,
    LATE_CLASSIC,
    CONSUMER_COUNT
};

static struct world *world;
static struct model_consumer consumers[CONSUMER_COUNT];
static bool is_running[CONSUMER_COUNT];

static int count_owned(void)
{
    uint64_t owned = 0;

    for (int i = 0; i < CONSUMER_COUNT; i++) {
        ck_assert_msg((owned & consumers[i].owned.bits[0]) == 0, "a partition has two owners");
        owned |= consumers[i].owned.bits[0];
    }
    return __builtin_popcountll(owned);
}

static void run(int rounds)
{
    while (rounds-- > 0) {
        for (int i = 0; i < CONSUMER_COUNT; i++) {
            if (!is_running[i])
                continue;
            model_step(&consumers[i], false);
            count_owned();
            model_release(&consumers[i]);
        }
        world_advance_ms(world, ROUND_MS);
    }
}

static void start(int number)
{
    is_running[number] = true;
    run(4);
}

static void stop(int number)
{
    model_leave(&consumers[number]);
    is_running[number] = false;
    run(1);
}

/* Upgrades, pauses a member until it expires, and downgrades. */
static void tell_story(void)
{
    start(CLASSIC);
    start(STATIC);
    start(DYNAMIC);
    start(LATE_CLASSIC);
    stop(LATE_CLASSIC);
    stop(STATIC);
    run(ROUNDS_TO_EXPIRE);
    stop(DYNAMIC);
}

static void begin(void)
{
    world = world_new("memory=false", "fsync=false", NULL);
    model_size_topic(world, 0, PARTITIONS);
    consumers[CLASSIC] = (struct model_consumer){world, "a", .topics = 1, .is_classic = true};
    consumers[STATIC] = (struct model_consumer){world, "b", "one", .topics = 1};
    consumers[DYNAMIC] = (struct model_consumer){world, "c", .regex = "t0"};
    consumers[LATE_CLASSIC] = (struct model_consumer){world, "d", .topics = 1, .is_classic = true};
    memset(is_running, 0, sizeof is_running);
}

START_TEST(the_group_outlasts_a_full_disk_at_every_write)
{
    int appends = 0;

    for (bool was_full = true; was_full; appends++) {
        begin();
        journal_fill_after(appends);
        tell_story();
        was_full = journal_make_room() > 0;
        run(ROUNDS_TO_EXPIRE + ROUNDS_TO_SETTLE);
        ck_assert_msg(count_owned() == PARTITIONS, "unsettled after %d appends", appends);

        model_disconnect(&consumers[CLASSIC]);
        world_restart(world);
        ck_assert_int_eq(model_step(&consumers[CLASSIC], false), KAFKA_NONE);
        world_free(world);
    }
    ck_assert_int_gt(appends, 15);
}
END_TEST

RUN_TESTS(NULL, NULL, the_group_outlasts_a_full_disk_at_every_write)
