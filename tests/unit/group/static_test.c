/* Members with an instance id. */
#include "tests/unit/group/fixture.h"

static void form_static_pair(void)
{
    a->instance_id = "one";
    b->instance_id = "two";
    form_pair();
}

START_TEST(a_successor_inherits_the_assignment_and_fences_the_old_id)
{
    form_static_pair();
    struct tester *successor = successor_of(b);
    ck_assert_int_eq(call_join(successor)->generation_id, 2);
    send_sync(successor, NULL);
    ck_assert(bytes_equal(receive_sync(successor)->assignment, assignment_of(world, "23")));
    assert_group(world, "Stable", 2, 2);
    assert_error(call_heartbeat(b), FENCED_INSTANCE_ID);
    assert_error(call_commit(b, 2, 0), FENCED_INSTANCE_ID);
}
END_TEST

START_TEST(a_returning_leader_does_not_assign)
{
    form_static_pair();
    struct tester *successor = successor_of(a);
    const struct join_group_response *reply = call_join(successor);
    ck_assert(reply->skip_assignment);
    ck_assert_int_eq(reply->members.count, 2);

    struct tester *older = successor_of(a);
    older->join_version = 8;
    reply = call_join(older);
    ck_assert(bytes_equal(reply->leader, successor->id));
    ck_assert_int_eq(reply->members.count, 0);
}
END_TEST

START_TEST(a_successor_that_changes_the_vote_rebalances)
{
    a->protocols = b->protocols = "range roundrobin";
    form_static_pair();
    struct tester *successor = successor_of(b);
    successor->protocols = "roundrobin";
    send_join(successor);
    assert_group(world, "PreparingRebalance", 2, 2);
}
END_TEST

START_TEST(a_successor_between_join_and_sync_rebalances)
{
    b->instance_id = "two";
    join_pair();
    send_sync(b, NULL);
    send_join(successor_of(b));
    assert_error(receive_sync(b)->error_code, FENCED_INSTANCE_ID);
    assert_group(world, "PreparingRebalance", 2, 2);
}
END_TEST

START_TEST(an_absent_static_member_outlasts_the_rebalance_timeout)
{
    form_static_pair();
    send_join(a);
    heartbeat_for(REBALANCE_MS, b, NULL);
    ck_assert_int_eq(receive_join(a)->members.count, 2);
}
END_TEST

START_TEST(a_group_of_absent_static_members_keeps_waiting)
{
    form_static_pair();
    call_leave(b);
    heartbeat_for(3 * REBALANCE_MS, a, NULL);
    assert_group(world, "PreparingRebalance", 2, 1);
    world_advance_ms(world, SESSION_MS);
    assert_group(world, "Empty", 3, 0);
}
END_TEST

START_TEST(every_successor_survives_a_restart)
{
    start_again_with("memory=false", NULL);
    form_static_pair();
    for (int round = 0; round < 7; round++) {
        b = successor_of(b);
        call_join(b);
        restart_broker();
        assert_error(call_heartbeat(b), NONE);
    }
    settle_group(a, "0", b, "123", NULL);
    restart_broker();
    assert_error(call_heartbeat(b), NONE);
    assert_group(world, "Stable", 3, 2);
}
END_TEST

RUN_TESTS(set_up, tear_down, a_successor_inherits_the_assignment_and_fences_the_old_id,
          a_returning_leader_does_not_assign, a_successor_that_changes_the_vote_rebalances,
          a_successor_between_join_and_sync_rebalances,
          an_absent_static_member_outlasts_the_rebalance_timeout,
          a_group_of_absent_static_members_keeps_waiting, every_successor_survives_a_restart)
