/* What the history and the findings say about KIP-848 groups. */
#include "broker/group/history/present.h"
#include "broker/group/lag.h"
#include "tests/unit/support/consumers.h"
#include "tests/unit/support/observed.h"
#include "tests/unit/support/suite.h"

enum {
    SESSION_MS = 45000,
    HEARTBEAT_MS = 5000
};

static struct world *world;
static struct model_consumer a, b;

#define assert_latest(key, json) ck_assert_str_eq(observed_rebalance(world, key), json)

static void set_up(void)
{
    world = world_new("group.consumer.assignment.interval.ms=0",
                      "group.consumer.regex.min.refresh.interval.ms=10000", NULL);
    model_size_topic(world, 0, 4);
    a = (struct model_consumer){world, "a", .topics = 1};
    b = (struct model_consumer){world, "b", .topics = 1};
}

static void tear_down(void)
{
    world_free(world);
}

static void beat(struct model_consumer *consumer)
{
    ck_assert_int_eq(model_step(consumer, false), KAFKA_NONE);
}

static void beat_for(int64_t ms, struct model_consumer *one, struct model_consumer *another)
{
    for (; ms > 0; ms -= HEARTBEAT_MS) {
        beat(one);
        if (another != NULL)
            beat(another);
        world_advance_ms(world, HEARTBEAT_MS);
    }
}

static void settle_pair(void)
{
    for (int round = 0; round < 3; round++) {
        beat(&a);
        model_release(&a);
        beat(&b);
        model_release(&b);
    }
    assert_latest("outcome", "\"stable\"");
}

static struct group *group(void)
{
    return groups_find(world->broker->groups, BYTES("g"));
}

START_TEST(a_join_costs_only_what_moves)
{
    beat(&a);
    beat(&b);
    world_advance_ms(world, 3000);
    beat(&a);
    world_advance_ms(world, 1000);
    model_release(&a);
    beat(&a);
    world_advance_ms(world, 1000);
    beat(&b);
    assert_latest("cause", "\"join\"");
    assert_latest("client", "\"b\"");
    assert_latest("slowest_client", "\"b\"");
    assert_latest("sync_ms", "5000");
    assert_latest("partitions_moved", "2");
    assert_latest("member_seconds_lost", "1.0"); /* Half of a's partitions, for 2 s. */
    ck_assert_ptr_nonnull(strstr(observed_rebalance(world, "before"), "{\"t0\":[0,1,2,3]}"));
    ck_assert_str_eq(observed_findings(world), "");
}
END_TEST

START_TEST(a_leave_costs_until_the_next_heartbeat)
{
    settle_pair();
    model_leave(&b);
    world_advance_ms(world, 2000);
    beat(&a);
    assert_latest("cause", "\"leave\"");
    assert_latest("member_seconds_lost", "2.0");
}
END_TEST

START_TEST(a_crash_costs_a_whole_session)
{
    settle_pair();
    model_disconnect(&b);
    beat_for(SESSION_MS, &a, NULL);
    beat(&a);
    assert_latest("cause", "\"session_expiry\"");
    assert_latest("detect_ms", "45000");
    assert_latest("member_seconds_lost", "45.0");
    ck_assert_str_eq(observed_findings(world), "member_vanished ");
}
END_TEST

START_TEST(a_member_that_never_lets_go_is_awaited_and_then_removed)
{
    struct buffer text = {0};

    beat(&a);
    beat(&b);
    beat_for(MODEL_REBALANCE_TIMEOUT_MS - HEARTBEAT_MS, &a, &b);
    history_describe_present(&text, group());
    ck_assert_ptr_nonnull(
        strstr(text.data, "to revoke partitions; its rebalance timeout ends in 5.0 s"));
    buffer_free(&text);
    world_advance_ms(world, HEARTBEAT_MS);
    assert_latest("cause", "\"rebalance_timeout\"");
    assert_latest("client", "\"a\"");
    ck_assert_str_eq(observed_findings(world), "poll_interval_exceeded ");
}
END_TEST

START_TEST(a_static_restart_costs_its_downtime_and_no_rebalance)
{
    b.instance_id = "two";
    settle_pair();
    model_leave(&b);
    world_advance_ms(world, 3000);
    b = (struct model_consumer){world, "b", "two", .topics = 1};
    beat(&b);
    assert_latest("cause", "\"static_replacement\"");
    assert_latest("outcome", "\"no_rebalance\"");
    assert_latest("member_seconds_lost", "3.0");
    ck_assert_str_eq(observed_findings(world), "");

    struct model_consumer twin = {world, "twin", "two", .topics = 1};
    ck_assert_int_eq(model_step(&twin, false), KAFKA_UNRELEASED_INSTANCE_ID);
    ck_assert_str_eq(observed_findings(world), "shared_instance_id ");
}
END_TEST

START_TEST(changes_of_subscription_and_topics_are_told_apart)
{
    b.regex = "t[12]";
    settle_pair();
    a.topics = 1 | 8;
    a.must_send_all = true;
    settle_pair();
    assert_latest("cause", "\"subscription_change\"");
    model_size_topic(world, 0, 6);
    settle_pair();
    assert_latest("cause", "\"topic_change\"");
    assert_latest("detail", "\"one was created, grown or deleted\"");
    model_size_topic(world, 1, 1);
    world_advance_ms(world, 10001);
    settle_pair();
    assert_latest("detail", "\"those that match a pattern\"");
}
END_TEST

START_TEST(the_controls_are_named_as_the_cause)
{
    settle_pair();
    ck_assert(group()->type->force_rebalance(group()));
    settle_pair();
    assert_latest("cause", "\"forced\"");
    assert_latest("member_seconds_lost", "0.0");
    ck_assert(group()->type->expire_member(group()->members, CAUSE_FORCED));
    assert_latest("client", "\"a\"");
}
END_TEST

START_TEST(idle_members_are_found)
{
    model_size_topic(world, 1, 1);
    a.topics = b.topics = 2;
    settle_pair();
    ck_assert_str_eq(observed_findings(world), "idle_members ");
}
END_TEST

START_TEST(the_lag_covers_a_topic_that_came_since_the_last_heartbeat)
{
    a.topics = b.topics = 3;
    settle_pair();
    model_size_topic(world, 1, 2);
    ck_assert_int_eq(group_measure_lag(group(), &world->arena).partitions.count, 6);
}
END_TEST

RUN_TESTS(set_up, tear_down, a_join_costs_only_what_moves, a_leave_costs_until_the_next_heartbeat,
          a_crash_costs_a_whole_session, a_member_that_never_lets_go_is_awaited_and_then_removed,
          a_static_restart_costs_its_downtime_and_no_rebalance,
          changes_of_subscription_and_topics_are_told_apart, the_controls_are_named_as_the_cause,
          idle_members_are_found, the_lag_covers_a_topic_that_came_since_the_last_heartbeat)
