/* Every state and timeout of a classic group. */
#include "tests/unit/group/fixture.h"

START_TEST(each_state_gives_its_own_answers)
{
    form_pair();
    assert_group(world, "Stable", 2, 2);
    assert_error(call_heartbeat(b), NONE);
    assert_error(call_commit(b, 2, 0), NONE);

    start_joining(c);
    assert_group(world, "PreparingRebalance", 2, 3);
    assert_error(call_heartbeat(b), REBALANCE_IN_PROGRESS);
    assert_error(call_commit(b, 2, 0), NONE);
    send_sync(b, NULL);
    assert_error(receive_sync(b)->error_code, REBALANCE_IN_PROGRESS);

    send_join(a);
    call_join(b);
    assert_group(world, "CompletingRebalance", 3, 3);
    assert_error(call_heartbeat(b), NONE);
    assert_error(call_commit(b, 2, 0), REBALANCE_IN_PROGRESS);
    b->generation = 2;
    assert_error(call_heartbeat(b), ILLEGAL_GENERATION);

    receive_join(a);
    receive_join(c);
    call_leave(a);
    call_leave(b);
    call_leave(c);
    assert_group(world, "Empty", 4, 0);
    assert_error(call_heartbeat(b), UNKNOWN_MEMBER_ID);
    assert_error(call_leave(b), UNKNOWN_MEMBER_ID);
}
END_TEST

START_TEST(only_the_leader_learns_the_members)
{
    settle_group(a, "0123", NULL);
    start_joining(b);
    ck_assert_ptr_null(receive_join(b));
    ck_assert_int_eq(call_join(a)->members.count, 2);
    const struct join_group_response *reply = receive_join(b);
    ck_assert_int_eq(reply->members.count, 0);
    ck_assert(bytes_equal(reply->leader, a->id));
}
END_TEST

START_TEST(a_follower_waits_for_the_assignment)
{
    join_pair();
    send_sync(b, NULL);
    ck_assert_ptr_null(receive_sync(b));
    send_sync(a, a, "0123", NULL);
    const struct sync_group_response *reply = receive_sync(b);
    assert_error(reply->error_code, NONE);
    ck_assert_uint_eq(reply->assignment.size, 0);
}
END_TEST

START_TEST(a_newcomer_fails_the_parked_syncs)
{
    join_pair();
    send_sync(b, NULL);
    start_joining(c);
    assert_error(receive_sync(b)->error_code, REBALANCE_IN_PROGRESS);
}
END_TEST

START_TEST(an_unchanged_follower_starts_no_rebalance)
{
    form_pair();
    ck_assert_int_eq(call_join(b)->generation_id, 2);
    assert_group(world, "Stable", 2, 2);
    b->topic = "other";
    send_join(b);
    assert_group(world, "PreparingRebalance", 2, 2);
}
END_TEST

START_TEST(a_session_ends_at_its_deadline)
{
    form_pair();
    heartbeat_for(SESSION_MS - 1, a, NULL);
    assert_group(world, "Stable", 2, 2);
    world_advance_ms(world, 1);
    assert_error(call_heartbeat(a), REBALANCE_IN_PROGRESS);
    assert_error(call_heartbeat(b), UNKNOWN_MEMBER_ID);
}
END_TEST

START_TEST(a_commit_renews_the_session)
{
    settle_group(a, "0123", NULL);
    world_advance_ms(world, SESSION_MS - 1);
    call_commit(a, 0, 0);
    world_advance_ms(world, SESSION_MS - 1);
    assert_group(world, "Stable", 1, 1);
    world_advance_ms(world, 1);
    assert_group(world, "Empty", 2, 0);
}
END_TEST

START_TEST(the_longest_rebalance_timeout_drops_who_has_not_joined)
{
    b->rebalance_ms = 2 * REBALANCE_MS;
    form_pair();
    send_join(b);
    ck_assert_ptr_nonnull(receive_join(b));
    b->topic = "other";
    send_join(b);
    heartbeat_for(2 * REBALANCE_MS - 1, a, NULL);
    ck_assert_ptr_null(receive_join(b));
    world_advance_ms(world, 1);
    const struct join_group_response *reply = receive_join(b);
    ck_assert(bytes_equal(reply->leader, b->id));
    assert_group(world, "CompletingRebalance", 3, 1);

    world_advance_ms(world, SESSION_MS - 1);
    assert_group(world, "CompletingRebalance", 3, 1);
    world_advance_ms(world, 1);
    assert_group(world, "Empty", 4, 0);
}
END_TEST

START_TEST(version_0_takes_its_session_as_rebalance_timeout)
{
    a->join_version = b->join_version = 0;
    settle_group(a, "0123", NULL);
    start_joining(b);
    heartbeat_for(SESSION_MS - 1, a, NULL);
    ck_assert_ptr_null(receive_join(b));
    world_advance_ms(world, 1);
    ck_assert_int_eq(receive_join(b)->members.count, 1);
}
END_TEST

START_TEST(a_leader_that_never_assigns_is_dropped)
{
    join_pair();
    send_sync(b, NULL);
    heartbeat_for(REBALANCE_MS - 1, a, NULL);
    ck_assert_ptr_null(receive_sync(b));
    world_advance_ms(world, 1);
    assert_error(receive_sync(b)->error_code, REBALANCE_IN_PROGRESS);
    assert_group(world, "PreparingRebalance", 2, 1);
}
END_TEST

START_TEST(a_follower_that_never_syncs_is_dropped_from_a_stable_group)
{
    join_pair();
    send_sync(a, a, "01", b, "23", NULL);
    receive_sync(a);
    heartbeat_for(REBALANCE_MS - 1, a, b, NULL);
    assert_group(world, "Stable", 2, 2);
    world_advance_ms(world, 1);
    assert_error(call_heartbeat(b), UNKNOWN_MEMBER_ID);
    assert_error(call_heartbeat(a), REBALANCE_IN_PROGRESS);
}
END_TEST

START_TEST(a_new_member_gives_up_after_five_minutes)
{
    a->rebalance_ms = 3600000;
    settle_group(a, "0123", NULL);
    start_joining(b);
    heartbeat_for(299999, a, NULL);
    ck_assert_ptr_null(receive_join(b));
    world_advance_ms(world, 1);
    assert_error(receive_join(b)->error_code, UNKNOWN_MEMBER_ID);
}
END_TEST

START_TEST(a_pending_id_holds_up_a_rebalance_for_one_session)
{
    settle_group(a, "0123", NULL);
    assert_error(call_join(b)->error_code, MEMBER_ID_REQUIRED);
    assert_group(world, "Stable", 1, 1);
    send_join(a);
    world_advance_ms(world, SESSION_MS - 1);
    ck_assert_ptr_null(receive_join(a));
    world_advance_ms(world, 1);
    ck_assert_ptr_nonnull(receive_join(a));
    assert_error(call_join(b)->error_code, UNKNOWN_MEMBER_ID);
}
END_TEST

START_TEST(the_last_awaited_member_leaving_ends_the_wait)
{
    settle_group(a, "0123", NULL);
    start_joining(b);
    call_leave(a);
    ck_assert_int_eq(receive_join(b)->generation_id, 2);
}
END_TEST

START_TEST(the_initial_delay_repeats_while_members_arrive)
{
    start_again_with("group.initial.rebalance.delay.ms=3000", NULL);
    start_joining(a);
    world_advance_ms(world, 2999);
    start_joining(b);
    world_advance_ms(world, 3000);
    ck_assert_ptr_null(receive_join(a));
    world_advance_ms(world, 1);
    ck_assert_int_eq(receive_join(a)->members.count, 2);
}
END_TEST

START_TEST(the_initial_delay_ends_with_the_rebalance_timeout)
{
    start_again_with("group.initial.rebalance.delay.ms=3000", NULL);
    a->rebalance_ms = 4000;
    start_joining(a);
    start_joining(b);
    world_advance_ms(world, 3999);
    start_joining(c);
    world_advance_ms(world, 1);
    ck_assert_int_eq(receive_join(a)->members.count, 3);
}
END_TEST

START_TEST(most_votes_for_a_shared_protocol_win)
{
    a->protocols = "private range roundrobin";
    b->protocols = c->protocols = "roundrobin range";
    form_pair();
    settle_group(a, "01", b, "2", c, "3", NULL);
    assert_bytes(group_summarize(tested_group(world)).protocol, "roundrobin");

    struct tester *d = tester_new(world, "d");
    d->protocols = "private";
    assert_error(call_join(d)->error_code, INCONSISTENT_GROUP_PROTOCOL);
    d->protocols = "range";
    d->protocol_type = "connect";
    assert_error(call_join(d)->error_code, INCONSISTENT_GROUP_PROTOCOL);
}
END_TEST

START_TEST(a_protocol_named_twice_counts_once)
{
    a->protocols = "range range";
    form_pair();
    assert_bytes(group_summarize(tested_group(world)).protocol, "range");
}
END_TEST

START_TEST(a_second_request_displaces_a_parked_one)
{
    settle_group(a, "0123", NULL);
    start_joining(b);
    struct tester first = *b;
    tester_reconnect(b, 1);
    send_join(b);
    assert_error(receive_join(&first)->error_code, NOT_COORDINATOR);

    call_join(a);
    receive_join(b);
    send_sync(b, NULL);
    first = *b;
    tester_reconnect(b, 1);
    send_sync(b, NULL);
    assert_error(receive_sync(&first)->error_code, NOT_COORDINATOR);
    send_sync(a, b, "0123", NULL);
    assert_error(receive_sync(b)->error_code, NONE);
}
END_TEST

START_TEST(each_limit_refuses_and_names_its_setting)
{
    static const char *const limits[] = {"max.group.members=1", "max.pending.member.ids=0",
                                         "max.group.metadata.bytes=250"};

    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        start_again_with(limits[i], NULL);
        a->instance_id = "a";
        b->join_version = i == 0 ? 3 : JOIN_VERSION;
        settle_group(a, "0123", NULL);
        assert_error(call_join(b)->error_code, GROUP_MAX_SIZE_REACHED);
        ck_assert_ptr_nonnull(strstr(world->log.data, limits[i]));
        settle_group(a, "0123", NULL);
    }
    start_again_with("max.groups=0", NULL);
    assert_error(call_join(a)->error_code, GROUP_MAX_SIZE_REACHED);
    assert_error(call_commit(b, 0, 0), POLICY_VIOLATION);
}
END_TEST

START_TEST(a_full_group_refuses_newcomers)
{
    start_again_with("group.max.size=2", NULL);
    form_pair();
    assert_error(call_join(c)->error_code, GROUP_MAX_SIZE_REACHED);
    assert_group(world, "Stable", 2, 2);
}
END_TEST

START_TEST(a_rebalance_logs_its_start_and_its_end)
{
    form_pair();
    b->reason = "going\nhome";
    call_leave(b);
    settle_group(a, "0123", NULL);
    ck_assert_ptr_nonnull(strstr(world->log.data,
                                 "group g: rebalance started from generation 2 with 1 member: b "
                                 "left, saying \"going\\x0ahome\""));
    ck_assert_ptr_nonnull(strstr(world->log.data, "group g: rebalance to generation 3 ended."));
}
END_TEST

START_TEST(an_assignment_past_the_limit_is_refused)
{
    start_again_with("max.group.metadata.bytes=1000", NULL);
    start_joining(a);
    receive_join(a);
    char partitions[301] = "";
    send_sync(a, a, memset(partitions, '0', sizeof partitions - 1), NULL);
    assert_error(receive_sync(a)->error_code, UNKNOWN_SERVER_ERROR);
    assert_group(world, "PreparingRebalance", 1, 1);
}
END_TEST

RUN_TESTS(set_up, tear_down, each_state_gives_its_own_answers, only_the_leader_learns_the_members,
          a_follower_waits_for_the_assignment, a_newcomer_fails_the_parked_syncs,
          an_unchanged_follower_starts_no_rebalance, a_session_ends_at_its_deadline,
          a_commit_renews_the_session, the_longest_rebalance_timeout_drops_who_has_not_joined,
          version_0_takes_its_session_as_rebalance_timeout, a_leader_that_never_assigns_is_dropped,
          a_follower_that_never_syncs_is_dropped_from_a_stable_group,
          a_new_member_gives_up_after_five_minutes,
          a_pending_id_holds_up_a_rebalance_for_one_session,
          the_last_awaited_member_leaving_ends_the_wait,
          the_initial_delay_repeats_while_members_arrive,
          the_initial_delay_ends_with_the_rebalance_timeout, most_votes_for_a_shared_protocol_win,
          a_protocol_named_twice_counts_once, a_second_request_displaces_a_parked_one,
          each_limit_refuses_and_names_its_setting, a_full_group_refuses_newcomers,
          a_rebalance_logs_its_start_and_its_end, an_assignment_past_the_limit_is_refused)
