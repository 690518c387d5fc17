/* A classic group's write that finds the disk full is refused, changes nothing, and can be retried.
 */
#include "broker/group/classic/protocols.h"
#include "tests/unit/group/fixture.h"
#include "tests/unit/support/full_journal.h"
#include "tests/unit/support/observed.h"

static void set_up_on_disk(void)
{
    set_up_with("memory=false", "fsync=false");
}

START_TEST(no_group_is_created)
{
    journal_fill_after(0);
    assert_error(call_join(a)->error_code, COORDINATOR_NOT_AVAILABLE);
    ck_assert_ptr_null(tested_group(world));
    journal_make_room();
    settle_group(a, "0123", NULL);
}
END_TEST

START_TEST(an_assignment_is_not_handed_out)
{
    join_pair();
    send_sync(b, NULL);
    journal_fill_after(0);
    send_sync(a, a, "01", b, "23", NULL);
    assert_error(receive_sync(a)->error_code, COORDINATOR_NOT_AVAILABLE);
    assert_error(receive_sync(b)->error_code, COORDINATOR_NOT_AVAILABLE);
    assert_group(world, "PreparingRebalance", 2, 2);
    journal_make_room();
    settle_group(a, "01", b, "23", NULL);
}
END_TEST

START_TEST(a_static_member_keeps_its_place)
{
    a->instance_id = "one";
    settle_group(a, "0123", NULL);
    const struct classic_member *member = as_classic(tested_group(world)->members);
    struct bytes before = arena_copy(&world->arena, protocols_metadata(member));
    journal_fill_after(0);
    struct tester *successor = successor_of(a);
    successor->topic = "other";
    successor->session_ms = 2 * SESSION_MS;
    assert_error(call_join(successor)->error_code, COORDINATOR_NOT_AVAILABLE);
    assert_error(call_heartbeat(a), NONE);
    ck_assert_int_eq(member->member.session_timeout_ms, SESSION_MS);
    ck_assert(bytes_equal(protocols_metadata(member), before));
    ck_assert_str_eq(observed_rebalance(world, "cause"), "\"join\"");
}
END_TEST

START_TEST(a_commit_that_fails_leaves_no_group_and_no_finding)
{
    journal_fill_after(0);
    assert_error(call_commit(a, 0, 7), COORDINATOR_NOT_AVAILABLE);
    ck_assert_ptr_null(tested_group(world));
    journal_make_room();
    settle_group(a, "0", NULL);
    const char *before = observed_findings(world);
    journal_fill_after(0);
    assert_error(call_commit(a, 1, 7), COORDINATOR_NOT_AVAILABLE);
    ck_assert_str_eq(observed_findings(world), before);
}
END_TEST

START_TEST(the_last_member_still_leaves_and_the_group_stays)
{
    struct delete_groups_request deletion = {{&BYTES("g"), 1}};

    settle_group(a, "0123", NULL);
    assert_error(call_commit(a, 0, 7), NONE);
    journal_fill_after(0);
    assert_error(call_commit(a, 0, 8), COORDINATOR_NOT_AVAILABLE);
    assert_error(call_leave(a), NONE);
    assert_error(CALL(a->client, delete_groups, 2, &deletion)->results.items->error_code,
                 COORDINATOR_NOT_AVAILABLE);
    assert_group(world, "Empty", 2, 0);
    ck_assert_int_eq(call_fetch(a, 0), 7);
}
END_TEST

static void tear_down_with_room(void)
{
    journal_make_room();
    tear_down();
}

RUN_TESTS(set_up_on_disk, tear_down_with_room, no_group_is_created, an_assignment_is_not_handed_out,
          a_static_member_keeps_its_place, a_commit_that_fails_leaves_no_group_and_no_finding,
          the_last_member_still_leaves_and_the_group_stays)
