/* Skipped time and --fast. */
#include "broker/cluster/nodes.h"
#include "tests/unit/group/fixture.h"
#include "tests/unit/support/observed.h"

enum {
    DAY_MS = 24 * 3600 * 1000,
    INTERVAL_MS = 3000,
};

START_TEST(a_skip_expires_only_who_is_gone)
{
    form_pair();
    world_advance_ms(world, 4000);
    client_disconnect(b->client);
    struct fired_array fired = world_skip(world, DAY_MS, false);
    ck_assert_int_eq(fired.count, 1);
    ck_assert_str_eq(fired.items[0].kind, "session_expiry");
    ck_assert_int_eq(fired.items[0].after_ms, SESSION_MS - 4000);
    ck_assert(bytes_equal(fired.items[0].subject, b->id));

    world_advance_ms(world, SESSION_MS - 4001);
    assert_group(world, "PreparingRebalance", 2, 1);
    world_advance_ms(world, 1);
    assert_group(world, "Empty", 3, 0);
}
END_TEST

START_TEST(a_rebalance_that_begins_within_a_skip_keeps_its_whole_timeout)
{
    form_pair();
    client_disconnect(b->client);
    world_skip(world, DAY_MS, false);
    heartbeat_for(REBALANCE_MS - 1, a, NULL);
    assert_group(world, "PreparingRebalance", 2, 1);
    world_advance_ms(world, 1);
    assert_group(world, "Empty", 3, 0);
}
END_TEST

START_TEST(a_skip_brings_the_rebalance_timeout_only_to_who_is_gone)
{
    b->session_ms = 10 * REBALANCE_MS;
    form_pair();
    start_joining(c);
    heartbeat_for(20000, a, NULL);
    client_disconnect(b->client);
    struct fired_array fired = world_skip(world, REBALANCE_MS, false);
    ck_assert_int_eq(fired.count, 1);
    ck_assert_str_eq(fired.items[0].kind, "rebalance_timeout");
    heartbeat_for(REBALANCE_MS - 20001, a, NULL);
    ck_assert_ptr_null(receive_join(c));
    world_advance_ms(world, 1);
    ck_assert_int_eq(receive_join(c)->members.count, 1);
}
END_TEST

START_TEST(a_skip_spares_a_leader_that_is_assigning)
{
    join_pair();
    world_skip(world, DAY_MS, false);
    heartbeat_for(REBALANCE_MS - 1, a, b, NULL);
    assert_group(world, "CompletingRebalance", 2, 2);
    world_advance_ms(world, 1);
    assert_group(world, "Empty", 3, 0);
}
END_TEST

START_TEST(a_skip_ends_the_initial_delay_and_spares_a_pending_id)
{
    start_again_with("group.initial.rebalance.delay.ms=3000", NULL);
    start_joining(a);
    call_join(b);
    world_skip(world, DAY_MS, false);
    ck_assert_ptr_nonnull(receive_join(a));
    send_join(b);
    assert_group(world, "PreparingRebalance", 1, 2);
}
END_TEST

static struct heartbeat_response *receive_heartbeat(void)
{
    return RECEIVE(a->client, heartbeat, 4);
}

static void introduce(struct tester *tester, const char *software)
{
    const struct api_versions_request hello = {.client_software_name = bytes_of(software),
                                               .client_software_version = BYTES("1")};

    CALL(tester->client, api_versions, 3, &hello);
}

static void settle_fast_as(const char *software)
{
    start_again_with("fast=true", NULL);
    a->protocols = b->protocols = "cooperative-sticky";
    introduce(a, software);
    introduce(b, software);
    settle_group(a, "0123", NULL);
}

/* The second heartbeat shows the interval, and is the first that can be held. */
static void heartbeat_twice_as(const char *software)
{
    settle_fast_as(software);
    call_heartbeat(a);
    world_advance_ms(world, INTERVAL_MS);
    send_heartbeat(a);
}

START_TEST(a_held_heartbeat_announces_a_rebalance_at_once)
{
    heartbeat_twice_as("librdkafka");
    ck_assert_ptr_null(receive_heartbeat());
    start_joining(b);
    assert_error(receive_heartbeat()->error_code, REBALANCE_IN_PROGRESS);
}
END_TEST

START_TEST(a_hold_ends_before_the_next_heartbeat_and_counts_as_life)
{
    heartbeat_twice_as("apache-kafka-java");
    world_advance_ms(world, INTERVAL_MS - 200);
    ck_assert_ptr_null(receive_heartbeat());
    world_advance_ms(world, 199);
    assert_error(receive_heartbeat()->error_code, NONE);
    world_advance_ms(world, SESSION_MS - 200);
    assert_group(world, "Stable", 1, 1);
}
END_TEST

START_TEST(a_hold_yields_to_the_next_request)
{
    heartbeat_twice_as("librdkafka");
    send_sync(a, NULL);
    assert_error(receive_heartbeat()->error_code, NONE);
    ck_assert_ptr_nonnull(receive_sync(a));
}
END_TEST

START_TEST(a_held_member_that_is_expired_hears_so)
{
    heartbeat_twice_as("librdkafka");
    ck_assert(tested_group(world)->type->expire_member(tested_group(world)->members, CAUSE_FORCED));
    world_settle(world);
    assert_error(receive_heartbeat()->error_code, UNKNOWN_MEMBER_ID);
}
END_TEST

START_TEST(other_clients_are_not_held)
{
    heartbeat_twice_as("something-else");
    ck_assert_ptr_nonnull(receive_heartbeat());
}
END_TEST

START_TEST(a_client_that_rests_after_each_reply_is_held_from_its_first_heartbeat)
{
    settle_fast_as("kgo");
    for (int i = 0; i < 3; i++) {
        send_heartbeat(a);
        world_advance_ms(world, SESSION_MS / 3 - 1);
        ck_assert_ptr_null(receive_heartbeat());
        world_advance_ms(world, 1);
        assert_error(receive_heartbeat()->error_code, NONE);
        world_advance_ms(world, INTERVAL_MS);
    }
    ck_assert_str_eq(observed_findings(world), "");
}
END_TEST

START_TEST(a_client_whose_transactions_wait_for_a_heartbeat_is_not_held)
{
    struct member *member;

    settle_fast_as("kgo");
    const struct committer committer = {a->id, .generation = 1, .is_transactional = true};
    assert_error(tested_group(world)->type->offset_rules->check_commit(tested_group(world),
                                                                       &committer, &member),
                 NONE);
    assert_error(call_heartbeat(a), NONE);
}
END_TEST

static void take_partitions_for_a_newcomer(bool newcomer_is_first)
{
    settle_fast_as("kgo");
    a->owned = "0123";
    start_joining(b);
    call_join(a);
    receive_join(b);
    if (newcomer_is_first)
        send_sync(b, NULL);
    send_sync(a, a, "01", b, "", NULL);
    if (!newcomer_is_first)
        send_sync(b, NULL);
    assert_error(receive_sync(a)->error_code, NONE);
    ck_assert_ptr_null(receive_sync(b));
}

START_TEST(a_newcomer_hears_of_the_second_round_from_its_sync)
{
    take_partitions_for_a_newcomer(true);
    a->owned = "01";
    send_join(a);
    assert_error(receive_sync(b)->error_code, REBALANCE_IN_PROGRESS);
}
END_TEST

START_TEST(a_newcomer_gets_its_empty_assignment_if_no_second_round_comes_soon)
{
    take_partitions_for_a_newcomer(false);
    world_advance_ms(world, 500);
    ck_assert(bytes_equal(receive_sync(b)->assignment, assignment_of(world, "")));
}
END_TEST

START_TEST(no_phase_times_out_while_there_is_no_coordinator)
{
    for (int awaits_joins = 0; awaits_joins <= 1; awaits_joins++) {
        const char *state = awaits_joins ? "PreparingRebalance" : "CompletingRebalance";
        start_again_with(NULL, NULL);
        join_pair();
        if (awaits_joins)
            tested_group(world)->type->force_rebalance(tested_group(world));
        struct cluster *cluster = world->broker->cluster;
        ck_assert(node_crash(cluster->nodes, &(struct election){cluster, &world->arena}));
        world_advance_ms(world, 2 * REBALANCE_MS);
        ck_assert(node_start(cluster->nodes, &(struct election){cluster, &world->arena}));
        assert_group(world, state, 2, 2);

        tester_reconnect(a, 1);
        tester_reconnect(b, 1);
        heartbeat_for(REBALANCE_MS - 1000, a, b, NULL);
        assert_group(world, state, 2, 2);
        world_advance_ms(world, 1000);
        assert_group(world, "Empty", 3, 0);
    }
}
END_TEST

RUN_TESTS(set_up, tear_down, a_skip_expires_only_who_is_gone,
          a_rebalance_that_begins_within_a_skip_keeps_its_whole_timeout,
          a_skip_brings_the_rebalance_timeout_only_to_who_is_gone,
          a_skip_spares_a_leader_that_is_assigning,
          a_skip_ends_the_initial_delay_and_spares_a_pending_id,
          a_held_heartbeat_announces_a_rebalance_at_once,
          a_hold_ends_before_the_next_heartbeat_and_counts_as_life,
          a_hold_yields_to_the_next_request, a_held_member_that_is_expired_hears_so,
          other_clients_are_not_held,
          a_client_that_rests_after_each_reply_is_held_from_its_first_heartbeat,
          a_client_whose_transactions_wait_for_a_heartbeat_is_not_held,
          a_newcomer_hears_of_the_second_round_from_its_sync,
          a_newcomer_gets_its_empty_assignment_if_no_second_round_comes_soon,
          no_phase_times_out_while_there_is_no_coordinator)
