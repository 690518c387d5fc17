/* Restarts, and coordinators that move. */
#include "broker/cluster/coordinators.h"
#include "broker/cluster/nodes.h"
#include "tests/unit/group/fixture.h"

static void move_coordinator(void)
{
    struct cluster *cluster = world->broker->cluster;
    int32_t from = cluster_find_coordinator(cluster, GROUP_COORDINATOR, BYTES("g"));
    struct election election = {cluster, &world->arena};

    ck_assert(node_stop(&cluster->nodes[from - 1], &election));
    world_settle(world);
}

static void find_coordinator(struct tester *tester)
{
    tester_reconnect(
        tester, cluster_find_coordinator(world->broker->cluster, GROUP_COORDINATOR, BYTES("g")));
}

START_TEST(a_stable_group_carries_on_with_fresh_sessions)
{
    start_again_with("memory=false", NULL);
    form_pair();
    call_commit(b, 2, 7);
    world_advance_ms(world, SESSION_MS - 1);
    restart_broker();
    send_sync(b, NULL);
    ck_assert(bytes_equal(receive_sync(b)->assignment, assignment_of(world, "23")));
    ck_assert_int_eq(call_fetch(b, 2), 7);
    heartbeat_for(SESSION_MS - 1, a, NULL);
    assert_group(world, "Stable", 2, 2);
    world_advance_ms(world, 1);
    assert_group(world, "PreparingRebalance", 2, 1);
}
END_TEST

START_TEST(an_unfinished_rebalance_is_forgotten)
{
    start_again_with("memory=false", NULL);
    join_pair();
    restart_broker();
    assert_group(world, "Stable", 1, 1);
    assert_error(call_heartbeat(b), UNKNOWN_MEMBER_ID);
}
END_TEST

START_TEST(an_empty_group_keeps_its_generation_and_a_deleted_one_stays_away)
{
    struct bytes id = BYTES("g");
    const struct delete_groups_request request = {{&id, 1}};

    start_again_with("memory=false", NULL);
    settle_group(a, "0123", NULL);
    call_commit(a, 0, 7);
    call_leave(a);
    restart_broker();
    assert_group(world, "Empty", 2, 0);
    assert_error(CALL(b->client, delete_groups, 2, &request)->results.items[0].error_code, NONE);
    restart_broker();
    ck_assert_ptr_null(tested_group(world));
    ck_assert_int_eq(call_fetch(b, 0), -1);
}
END_TEST

START_TEST(an_assignment_is_not_handed_out_before_it_is_durable)
{
    start_again_with("memory=false", NULL);
    join_pair();
    send_sync(b, NULL);
    world_hold_syncs(world, true);
    send_sync(a, a, "01", b, "23", NULL);
    ck_assert_ptr_null(receive_sync(a));
    ck_assert_ptr_null(receive_sync(b));
    world_hold_syncs(world, false);
    ck_assert_ptr_nonnull(receive_sync(b));
}
END_TEST

START_TEST(a_group_over_a_lowered_limit_rebalances)
{
    start_again_with("memory=false", NULL);
    form_pair();
    world->settings.group_max_size = 1;
    restart_broker();
    assert_group(world, "PreparingRebalance", 2, 2);
    send_join(a);
    assert_error(call_join(b)->error_code, GROUP_MAX_SIZE_REACHED);
}
END_TEST

START_TEST(a_move_fails_parked_requests_and_keeps_the_generation)
{
    start_again_with("nodes=3", NULL);
    find_coordinator(a);
    find_coordinator(b);
    find_coordinator(c);
    form_pair();
    call_commit(b, 2, 7);
    start_joining(c);
    world_advance_ms(world, SESSION_MS - 1);
    move_coordinator();
    assert_error(receive_join(c)->error_code, NOT_COORDINATOR);

    world_advance_ms(world, SESSION_MS - 1);
    find_coordinator(a);
    find_coordinator(b);
    assert_error(call_commit(b, 3, 8), NONE);
    ck_assert_int_eq(call_fetch(b, 2), 7);
    settle_group(a, "01", b, "23", NULL);
    assert_group(world, "Stable", 3, 2);
}
END_TEST

START_TEST(too_few_replicas_refuse_commits_and_assignments)
{
    start_again_with("nodes=2", "min.insync.replicas=2");
    find_coordinator(a);
    start_joining(a);
    receive_join(a);
    struct cluster *cluster = world->broker->cluster;
    int32_t other = 3 - cluster_coordinator(cluster, GROUP_COORDINATOR, BYTES("g"));
    ck_assert(node_stop(&cluster->nodes[other - 1], &(struct election){cluster, &world->arena}));

    send_sync(a, a, "0123", NULL);
    assert_error(receive_sync(a)->error_code, COORDINATOR_NOT_AVAILABLE);
    assert_error(call_commit(a, 0, 7), COORDINATOR_NOT_AVAILABLE);
}
END_TEST

RUN_TESTS(set_up, tear_down, a_stable_group_carries_on_with_fresh_sessions,
          an_unfinished_rebalance_is_forgotten,
          an_empty_group_keeps_its_generation_and_a_deleted_one_stays_away,
          an_assignment_is_not_handed_out_before_it_is_durable,
          a_group_over_a_lowered_limit_rebalances,
          a_move_fails_parked_requests_and_keeps_the_generation,
          too_few_replicas_refuse_commits_and_assignments)
