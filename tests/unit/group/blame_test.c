/* Explanations name the member that was at fault, and no other. */
#include "tests/unit/group/fixture.h"
#include "tests/unit/support/observed.h"

enum {
    TEN_MINUTES_MS = 600000
};

static const char *latest(const char *key)
{
    return observed_rebalance(world, key);
}

#define assert_told(words)                                                                         \
    ck_assert_msg(strstr(latest("sentence"), words), "%s", latest("sentence"))

static void rename_pair(const char *client_id)
{
    a = tester_new(world, client_id);
    b = tester_new(world, client_id);
}

START_TEST(members_with_a_default_client_id_are_numbered)
{
    rename_pair("rdkafka");
    form_pair();
    assert_told("rdkafka#2 joined. 2 members settled in 0 ms, waiting longest for rdkafka#1.");
    ck_assert_str_eq(latest("client"), "\"rdkafka\"");
    call_leave(a);
    settle_group(b, "0123", NULL);
    assert_told("rdkafka#1 left.");
    settle_group(b, "01", tester_new(world, "rdkafka"), "23", NULL);
    ck_assert_str_eq(latest("name"), "\"rdkafka#3\"");
}
END_TEST

START_TEST(a_chosen_client_id_is_numbered_only_while_it_is_taken)
{
    rename_pair("billing");
    form_pair();
    assert_told("billing#1 joined. 2 members settled in 0 ms, waiting longest for billing.");
    call_leave(a);
    settle_group(b, "0123", NULL);
    settle_group(b, "01", tester_new(world, "billing"), "23", NULL);
    ck_assert_str_eq(latest("name"), "\"billing\"");
}
END_TEST

START_TEST(a_long_client_id_loses_its_uuid)
{
    rename_pair("word-count-0b6f5c0e-8a54-4c8b-9d0e-3f1a2b3c4d5e-StreamThread-1-consumer");
    form_pair();
    ck_assert_str_eq(latest("name"), "\"word-count-StreamThread-1-consumer#2\"");
}
END_TEST

START_TEST(a_static_member_with_a_default_client_id_goes_by_its_instance)
{
    rename_pair("sarama");
    b->instance_id = "two";
    form_pair();
    call_join(successor_of(b));
    assert_told("two restarted under its instance id");
}
END_TEST

START_TEST(the_rest_of_a_skip_is_charged_to_nobody)
{
    form_pair();
    client_disconnect(b->client);
    world_skip(world, TEN_MINUTES_MS, false);
    world_advance_ms(world, 500);
    settle_group(a, "0123", NULL);
    assert_told("b let its session expire after 10.0 s. 1 member settled in 500 ms.");
    ck_assert_str_eq(latest("join_ms"), "500");
    ck_assert_str_eq(latest("member_seconds_lost"), "10.5");
    world_skip(world, TEN_MINUTES_MS, false);
    call_commit(a, 0, 0);
    ck_assert_str_eq(latest("first_commit_ms"), "0");
}
END_TEST

START_TEST(a_skip_is_charged_to_the_absent_member_that_it_waited_for)
{
    form_pair();
    client_disconnect(b->client);
    start_joining(c);
    world_skip(world, SESSION_MS / 2, false);
    world_skip(world, TEN_MINUTES_MS, false);
    world_advance_ms(world, 500);
    call_join(a);
    send_sync(a, a, "01", NULL);
    assert_told("2 members settled in 10.5 s, waiting longest for b.");
}
END_TEST

START_TEST(a_rebalance_timeout_is_not_carried_into_the_next_rebalance)
{
    form_pair();
    send_join(a);
    heartbeat_for(REBALANCE_MS - 1, b, NULL);
    world_advance_ms(world, 1);
    receive_join(a);
    send_sync(a, a, "0123", NULL);
    receive_sync(a);
    assert_told("b missed the rebalance timeout after 60.0 s. 1 member settled in 60.0 s, waiting "
                "longest for b.");
    settle_group(a, "01", c, "23", NULL);
    ck_assert_str_eq(latest("detect_ms"), "0");
}
END_TEST

static void pause_broker(int64_t ms)
{
    struct clock *clock = &world->clock;

    clock->paused_from_ms = clock->real_ms;
    clock_set(clock, clock->real_ms + ms, clock->wall_ms + ms);
    clock->paused_until_ms = clock->real_ms;
    world_settle(world);
}

START_TEST(a_pause_of_the_broker_is_no_fault_of_a_member)
{
    settle_group(a, "0123", NULL);
    pause_broker(2 * SESSION_MS);
    assert_told("(muster itself was paused)");
    ck_assert_str_eq(observed_findings(world), "");
}
END_TEST

START_TEST(a_pause_does_not_excuse_a_member_that_had_gone)
{
    settle_group(a, "0123", NULL);
    client_disconnect(a->client);
    world_advance_ms(world, 100);
    pause_broker(2 * SESSION_MS);
    ck_assert_str_eq(observed_findings(world), "member_vanished ");
}
END_TEST

START_TEST(kafka_streams_is_not_expected_to_leave)
{
    a->protocols = "stream";
    settle_group(a, "0123", NULL);
    client_disconnect(a->client);
    world_advance_ms(world, SESSION_MS);
    assert_told("(Kafka Streams does not leave when it closes)");
    ck_assert_str_eq(observed_findings(world), "");
}
END_TEST

RUN_TESTS(set_up, tear_down, members_with_a_default_client_id_are_numbered,
          a_chosen_client_id_is_numbered_only_while_it_is_taken, a_long_client_id_loses_its_uuid,
          a_static_member_with_a_default_client_id_goes_by_its_instance,
          the_rest_of_a_skip_is_charged_to_nobody,
          a_skip_is_charged_to_the_absent_member_that_it_waited_for,
          a_rebalance_timeout_is_not_carried_into_the_next_rebalance,
          a_pause_of_the_broker_is_no_fault_of_a_member,
          a_pause_does_not_excuse_a_member_that_had_gone, kafka_streams_is_not_expected_to_leave)
