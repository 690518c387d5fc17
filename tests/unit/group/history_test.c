/* What the history and the findings say about classic groups. */
#include "broker/cluster/coordinators.h"
#include "broker/cluster/nodes.h"
#include "broker/control/finding_json.h"
#include "broker/control/group_json.h"
#include "broker/group/history/present.h"
#include "tests/unit/group/fixture.h"
#include "tests/unit/support/observed.h"

static const char *latest(const char *key)
{
    return observed_rebalance(world, key);
}

static const char *findings(void)
{
    return observed_findings(world);
}

static void receive_joins_and_assign(const char *to_a, const char *to_b)
{
    receive_join(a);
    receive_join(b);
    send_sync(b, NULL);
    send_sync(a, a, to_a, b, to_b, NULL);
    receive_sync(a);
    receive_sync(b);
}

START_TEST(an_eager_rebalance_costs_each_member_its_wait)
{
    form_pair();
    b->topic = "other";
    b->reason = "new topic";
    send_join(b);
    world_advance_ms(world, 2000);
    call_join(a);
    receive_join(b);
    world_advance_ms(world, 500);
    send_sync(a, a, "012", b, "3", NULL);
    receive_sync(a);
    world_advance_ms(world, 250);
    send_sync(b, NULL);
    call_commit(a, 0, 0);

    ck_assert_str_eq(latest("cause"), "\"subscription_change\"");
    ck_assert_str_eq(latest("client"), "\"b\"");
    ck_assert_str_eq(latest("client_reason"), "\"new topic\"");
    ck_assert_str_eq(latest("join_ms"), "2000");
    ck_assert_str_eq(latest("sync_ms"), "500");
    ck_assert_str_eq(latest("first_commit_ms"), "250");
    ck_assert_str_eq(latest("slowest_client"), "\"a\"");
    ck_assert_str_eq(latest("partitions_moved"), "1");
    /* b stood still for 2.5 s and a for 0.5 s, and then half of b's old load for 0.25 s more. */
    ck_assert_str_eq(latest("member_seconds_lost"), "3.125");
    ck_assert_ptr_nonnull(
        strstr(latest("before"), "\"client\":\"b\",\"assignment\":{\"t\":[2,3]}"));
    ck_assert_ptr_nonnull(strstr(latest("after"), "\"client\":\"b\",\"assignment\":{\"t\":[3]}"));
}
END_TEST

START_TEST(a_cooperative_rebalance_costs_only_what_moves)
{
    a->protocols = b->protocols = "cooperative-sticky";
    settle_group(a, "0123", NULL);
    start_joining(b);
    a->owned = "0123";
    send_join(a);
    world_advance_ms(world, 1000);
    receive_joins_and_assign("012", "");
    ck_assert_str_eq(latest("member_seconds_lost"), "0.0");
    ck_assert(!group_is_settled(tested_group(world)));

    a->owned = "012";
    send_join(a);
    world_advance_ms(world, 2000);
    send_join(b);
    receive_joins_and_assign("012", "3");
    ck_assert_str_eq(latest("cause"), "\"revocation\"");
    ck_assert_str_eq(latest("partitions_moved"), "1");
    ck_assert_str_eq(latest("member_seconds_lost"), "0.5");
    ck_assert(group_is_settled(tested_group(world)));
    ck_assert_str_eq(findings(), "");
}
END_TEST

START_TEST(a_cooperative_member_that_misses_its_assignment_goes_on_consuming)
{
    a->protocols = b->protocols = "cooperative-sticky";
    form_pair();
    a->owned = "01";
    b->owned = "23";
    send_join(a);
    call_join(b);
    receive_join(a);
    send_sync(a, a, "0", b, "", NULL);
    receive_sync(a);

    a->owned = "0";
    send_join(a);
    world_advance_ms(world, 1000);
    send_join(b);
    receive_joins_and_assign("01", "");
    call_commit(b, 3, 0);
    ck_assert_str_eq(latest("member_seconds_lost"), "0.5"); /* Only partition 1 stood still. */
    ck_assert_str_eq(findings(), "");
    ck_assert(!group_is_settled(tested_group(world)));
}
END_TEST

START_TEST(a_leave_is_told_with_its_reason)
{
    form_pair();
    b->reason = "closing";
    call_leave(b);
    world_advance_ms(world, 1500);
    settle_group(a, "0123", NULL);
    ck_assert_str_eq(latest("sentence"),
                     "\"Generation 3: b left, saying \\\"closing\\\". 1 member settled in 1.5 s. 2 "
                     "partitions moved, and 1.50 member-seconds were lost.\"");
}
END_TEST

START_TEST(a_member_that_misses_the_rebalance_timeout_is_named)
{
    form_pair();
    send_join(a);
    heartbeat_for(REBALANCE_MS - 1, b, NULL);
    world_advance_ms(world, 1);
    ck_assert_ptr_nonnull(strstr(latest("also"), "\"rebalance_timeout\",\"name\":\"b\""));
    ck_assert_str_eq(findings(), "poll_interval_exceeded ");
}
END_TEST

START_TEST(a_member_that_misses_the_sync_timeout_is_named)
{
    join_pair();
    send_sync(a, a, "01", b, "23", NULL);
    receive_sync(a);
    heartbeat_for(REBALANCE_MS - 1, a, b, NULL);
    world_advance_ms(world, 1);
    ck_assert_str_eq(latest("cause"), "\"sync_timeout\"");
    ck_assert_str_eq(latest("client"), "\"b\"");
}
END_TEST

START_TEST(a_forced_rebalance_and_a_coordinator_move_are_told)
{
    struct cluster *cluster;

    start_again_with("nodes=3", NULL);
    cluster = world->broker->cluster;
    int32_t node_id = cluster_find_coordinator(cluster, GROUP_COORDINATOR, BYTES("g"));
    tester_reconnect(a, node_id);
    settle_group(a, "0123", NULL);
    ck_assert(tested_group(world)->type->force_rebalance(tested_group(world)));
    settle_group(a, "0123", NULL);
    ck_assert_str_eq(latest("cause"), "\"forced\"");
    ck_assert(node_stop(&cluster->nodes[node_id - 1], &(struct election){cluster, &world->arena}));
    ck_assert_str_eq(latest("cause"), "\"coordinator_move\"");
    ck_assert_str_eq(latest("outcome"), "\"no_rebalance\"");
}
END_TEST

static void leave_and_return_after(int64_t ms, const char *reason)
{
    heartbeat_for(ms, a, NULL);
    a->reason = reason;
    call_leave(a);
    a->id = BYTES("");
    a->generation = -1;
    settle_group(a, "0123", NULL);
}

START_TEST(a_late_poll_is_inferred_only_when_nothing_else_explains_a_return)
{
    settle_group(a, "0123", NULL);
    leave_and_return_after(REBALANCE_MS - 1000, NULL);
    leave_and_return_after(REBALANCE_MS, "unsubscribed");
    ck_assert_str_eq(findings(), "");
    leave_and_return_after(REBALANCE_MS, NULL);
    ck_assert_str_eq(findings(), "poll_interval_exceeded ");
}
END_TEST

START_TEST(weak_acknowledgements_are_found_only_with_replicas)
{
    world_produce(world, (struct test_batch){"k=1", .acks_one = true});
    world_produce(world, (struct test_batch){"k=1"});
    ck_assert_str_eq(findings(), "");

    tear_down();
    world = world_new("nodes=3", NULL);
    world_add_topic(world, "t", 1, 3, "min.insync.replicas=1");
    world_produce(world, (struct test_batch){"k=1", .acks_one = true});
    world_produce(world, (struct test_batch){"k=1"});
    ck_assert_str_eq(findings(), "acks_one min_insync_replicas_one ");
}
END_TEST

START_TEST(a_crash_costs_from_the_moment_the_connection_closed)
{
    form_pair();
    heartbeat_for(1000, a, NULL);
    client_disconnect(b->client);
    heartbeat_for(SESSION_MS - 1000, a, NULL);
    settle_group(a, "0123", NULL);
    ck_assert_str_eq(latest("cause"), "\"session_expiry\"");
    ck_assert_str_eq(latest("detect_ms"), "10000");
    ck_assert_str_eq(latest("member_seconds_lost"), "9.0");
    ck_assert_str_eq(findings(), "member_vanished ");
}
END_TEST

START_TEST(a_static_restart_costs_its_downtime_and_no_rebalance)
{
    b->instance_id = "two";
    form_pair();
    client_disconnect(b->client);
    world_advance_ms(world, 3000);
    b = successor_of(b);
    call_join(b);
    world_advance_ms(world, 100);
    send_sync(b, NULL);
    ck_assert_str_eq(latest("cause"), "\"static_replacement\"");
    ck_assert_str_eq(latest("outcome"), "\"no_rebalance\"");
    ck_assert_str_eq(latest("partitions_moved"), "0");
    ck_assert_str_eq(latest("member_seconds_lost"), "3.1");
    ck_assert_str_eq(findings(), "");
}
END_TEST

START_TEST(a_grown_topic_is_named_as_the_cause)
{
    form_pair();
    ck_assert(topic_grow(world_partition(world, "t", 0)->topic, &(struct placement){2, 1}));
    settle_group(a, "01", b, "23", NULL);
    ck_assert_str_eq(latest("cause"), "\"topic_change\"");
    ck_assert_str_eq(latest("detail"), "\"topic t went from 4 to 6 partitions\"");
    ck_assert_str_eq(findings(), ""); /* A leader may not have heard of the new partitions. */
}
END_TEST

START_TEST(other_protocol_types_have_an_unknown_cost)
{
    a->protocol_type = b->protocol_type = "connect";
    form_pair();
    call_commit(a, 3, 0);
    ck_assert_str_eq(latest("partitions_moved"), "null");
    ck_assert_str_eq(latest("member_seconds_lost"), "null");
    ck_assert_str_eq(latest("after"), "null");
    ck_assert_str_eq(findings(), "");
}
END_TEST

START_TEST(holders_from_before_a_restart_are_known)
{
    start_again_with("memory=false", NULL);
    form_pair();
    restart_broker();
    call_leave(b);
    settle_group(a, "0123", NULL);
    ck_assert_str_eq(latest("partitions_moved"), "2");
    ck_assert_ptr_nonnull(
        strstr(latest("before"), "\"client\":\"b\",\"assignment\":{\"t\":[2,3]}"));
}
END_TEST

START_TEST(the_history_is_bounded_and_a_loop_is_found)
{
    start_again_with("group.history.size=6", NULL);
    form_pair();
    for (int i = 0; i < 20; i++)
        settle_group(a, "01", b, "23", NULL);
    ck_assert_int_eq(tested_group(world)->history->rebalance_count, 6);
    ck_assert_int_eq(history_totals(tested_group(world)).by_cause[CAUSE_REJOIN], 20);
    ck_assert_str_eq(findings(), "rebalance_loop ");
}
END_TEST

START_TEST(the_present_names_who_is_awaited_and_until_when)
{
    struct buffer text = {0};

    form_pair();
    send_join(a);
    client_disconnect(b->client);
    world_advance_ms(world, 4000);
    history_describe_present(&text, tested_group(world));
    ck_assert_ptr_nonnull(strstr(text.data, "It waits for b (member b-"));
    ck_assert_ptr_nonnull(
        strstr(text.data, "to rejoin; it is not connected, and its session ends in 6.0 s."));
    buffer_free(&text);
}
END_TEST

START_TEST(bad_commits_are_found)
{
    form_pair();
    world_produce(world, (struct test_batch){"k=1 k=2"});
    call_commit(a, 0, 2);
    ck_assert_str_eq(findings(), "");
    call_commit(a, 0, 1);
    call_commit(a, 0, 3);
    call_commit(a, 2, 0);
    ck_assert_str_eq(findings(), "commit_moved_backwards commit_past_log_end commit_not_owned ");
    ck_assert_int_eq(world->broker->env.findings->violation_count, 2);
}
END_TEST

START_TEST(bad_assignments_are_found)
{
    form_pair();
    settle_group(a, "012", b, "23", NULL);
    ck_assert_str_eq(findings(), "partition_assigned_twice ");
    settle_group(a, "0", b, "", NULL);
    ck_assert_str_eq(findings(), "partition_assigned_twice partition_unassigned idle_members ");
}
END_TEST

START_TEST(a_leader_that_has_not_heard_of_the_topic_breaks_no_rule)
{
    settle_group(a, "", NULL);
    ck_assert_int_eq(world->broker->env.findings->violation_count, 0);
}
END_TEST

START_TEST(bad_settings_are_found)
{
    a->instance_id = "one";
    settle_group(a, "0123", NULL);
    for (int i = 0; i < 3; i++) {
        call_heartbeat(a);
        world_advance_ms(world, SESSION_MS - 1000);
    }
    b = successor_of(a);
    call_join(b);
    call_heartbeat(a);
    b->reason = "consumer poll timeout has expired.";
    call_leave(b);
    ck_assert_str_eq(findings(),
                     "heartbeat_near_session_timeout shared_instance_id poll_interval_exceeded ");
}
END_TEST

START_TEST(an_eager_assignor_in_a_large_group_is_found)
{
    start_again_with("group.initial.rebalance.delay.ms=1", NULL);
    start_joining(a);
    for (int i = 0; i < 9; i++)
        start_joining(tester_new(world, "other"));
    world_advance_ms(world, 2);
    receive_join(a);
    send_sync(a, a, "0123", NULL);
    ck_assert_str_eq(findings(), "eager_assignor idle_members ");
}
END_TEST

START_TEST(advice_never_crowds_out_a_violation)
{
    struct findings *registry = world->broker->env.findings;

    for (int i = 0; i < 2000; i++)
        findings_report(registry, FINDING_IDLE_MEMBERS, arena_printf(&world->arena, "%d", i),
                        NULL_BYTES, "idle");
    findings_report(registry, FINDING_FOREIGN_COMMIT, BYTES("g"), BYTES("\xff"), "first \xff");
    findings_report(registry, FINDING_FOREIGN_COMMIT, BYTES("g"), BYTES("\xff"), "second");
    json_t *list = findings_to_json(registry);
    const json_t *last = json_array_get(list, json_array_size(list) - 1);
    ck_assert_uint_eq(json_array_size(list), 501);
    ck_assert_str_eq(json_string_value(json_object_get(last, "evidence")), "first \\xff");
    ck_assert_int_eq(json_integer_value(json_object_get(last, "count")), 2);
    json_decref(list);
}
END_TEST

static bool present_says(const char *words)
{
    struct buffer text = {0};

    history_describe_present(&text, tested_group(world));
    bool says = strstr(text.data, words) != NULL;
    buffer_free(&text);
    return says;
}

START_TEST(a_late_poll_is_found_when_the_connection_joins_again)
{
    settle_group(a, "0123", NULL);
    heartbeat_for(REBALANCE_MS, a, NULL);
    call_leave(a);
    ck_assert_str_eq(findings(), "");
    a->id = BYTES("");
    start_joining(a);
    ck_assert_str_eq(findings(), "poll_interval_exceeded ");
}
END_TEST

START_TEST(a_group_is_settled_once_every_assignment_is_collected)
{
    join_pair();
    send_sync(a, a, "01", b, "23", NULL);
    ck_assert(!group_is_settled(tested_group(world)));
    send_sync(b, NULL);
    ck_assert(group_is_settled(tested_group(world)));
}
END_TEST

START_TEST(the_present_names_five_absent_members_at_most)
{
    struct tester *others[6];

    settle_group(a, "0123", NULL);
    for (int i = 0; i < 6; i++)
        start_joining(others[i] = tester_new(world, arena_printf(&world->arena, "m%d", i).data));
    call_join(a);
    send_sync(a, NULL);
    for (int i = 0; i < 6; i++) {
        receive_join(others[i]);
        send_sync(others[i], NULL);
        client_disconnect(others[i]->client);
    }
    ck_assert(present_says("m4 (member"));
    ck_assert(!present_says("m5 (member"));
}
END_TEST

START_TEST(a_group_that_only_holds_offsets_has_no_totals)
{
    struct buffer text = {0};

    call_commit(a, 0, 0);
    history_describe_totals(&text, tested_group(world)->history);
    ck_assert_str_eq(text.data, "It has not rebalanced since muster started.");
    buffer_free(&text);
}
END_TEST

RUN_TESTS(set_up, tear_down, an_eager_rebalance_costs_each_member_its_wait,
          a_cooperative_rebalance_costs_only_what_moves,
          a_crash_costs_from_the_moment_the_connection_closed,
          a_static_restart_costs_its_downtime_and_no_rebalance, a_grown_topic_is_named_as_the_cause,
          other_protocol_types_have_an_unknown_cost, holders_from_before_a_restart_are_known,
          the_history_is_bounded_and_a_loop_is_found,
          the_present_names_who_is_awaited_and_until_when, bad_commits_are_found,
          bad_assignments_are_found, a_leader_that_has_not_heard_of_the_topic_breaks_no_rule,
          bad_settings_are_found, an_eager_assignor_in_a_large_group_is_found,
          advice_never_crowds_out_a_violation,
          a_cooperative_member_that_misses_its_assignment_goes_on_consuming,
          a_leave_is_told_with_its_reason, a_member_that_misses_the_rebalance_timeout_is_named,
          a_member_that_misses_the_sync_timeout_is_named,
          a_forced_rebalance_and_a_coordinator_move_are_told,
          a_late_poll_is_inferred_only_when_nothing_else_explains_a_return,
          weak_acknowledgements_are_found_only_with_replicas,
          a_late_poll_is_found_when_the_connection_joins_again,
          a_group_is_settled_once_every_assignment_is_collected,
          the_present_names_five_absent_members_at_most,
          a_group_that_only_holds_offsets_has_no_totals)
