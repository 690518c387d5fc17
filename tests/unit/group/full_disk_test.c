/* A classic group's write that finds the disk full is refused, changes nothing, and can be retried.
 */
#include "tests/unit/group/fixture.h"
#include "tests/unit/support/full_journal.h"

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
    journal_fill_after(0);
    assert_error(call_join(successor_of(a))->error_code, COORDINATOR_NOT_AVAILABLE);
    assert_error(call_heartbeat(a), NONE);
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
          a_static_member_keeps_its_place, the_last_member_still_leaves_and_the_group_stays)
