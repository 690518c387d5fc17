#include "broker/group/offsets/commit.h"
#include "broker/group/removal.h"
#include "tests/unit/group/fixture.h"

enum {
    MINUTE_MS = 60000,
    CHECK_MS = 10 * MINUTE_MS,
    RETENTION_MS = 7 * 24 * 60 * MINUTE_MS,
};

static void commit_pending(int64_t producer_id, int32_t partition, int64_t offset)
{
    int16_t error = -1;
    struct offset_to_commit pending = {world_partition(world, "t", partition), offset, -1,
                                       BYTES("note"), &error};

    offsets_commit(world->broker->groups,
                   &(struct commit){BYTES("g"),
                                    {.generation = -1, .is_transactional = true},
                                    producer_id,
                                    .offsets = {&pending, 1}});
    assert_error(error, NONE);
}

static void end_transaction(int64_t producer_id, bool commits)
{
    offsets_stage_transaction_end(world->broker->groups, producer_id, commits);
    ck_assert(store_commit(world->broker->env.store));
    world_settle(world);
}

static bool is_pending(int32_t partition)
{
    return offsets_are_pending(offsets_find_topic(tested_group(world), BYTES("t")), partition);
}

START_TEST(a_table_agrees_with_a_plain_array)
{
    enum {
        PARTITIONS = 5000
    };
    static int64_t expected[PARTITIONS];
    struct offset_table table = {0};
    struct random random = {1};
    uint32_t count = 0;

    for (int step = 1; step <= 100000; step++) {
        /* Multiples of 64 come first, since they collide. */
        int32_t partition = step < 300 ? 64 * random_below(&random, PARTITIONS / 64)
                                       : random_below(&random, PARTITIONS);
        const struct offset_record record = {step, .metadata = {"abc", step % 4}, .sequence = step,
                                             .expire_ms = -1};
        const struct stored_offset *stored = offset_table_find(&table, partition);
        if ((stored != NULL ? stored->offset : 0) != expected[partition])
            ck_abort_msg("partition %d is wrong at step %d", partition, step);
        expected[partition] = step % 3 == 0 ? 0 : step;
        offset_table_set(&table, partition, step % 3 == 0 ? NULL : &record);
    }
    for (int partition = 0; partition < PARTITIONS; partition++)
        count += expected[partition] != 0;
    ck_assert_uint_eq(table.count, count);
    ck_assert_uint_le(table.capacity, 8192);
    offset_table_free(&table);
}
END_TEST

START_TEST(offsets_without_members_age_from_each_commit)
{
    call_commit(a, 0, 5);
    world_advance_ms(world, CHECK_MS);
    call_commit(a, 1, 6);
    world_advance_ms(world, RETENTION_MS - CHECK_MS - 1);
    ck_assert_int_eq(call_fetch(a, 0), 5);
    world_advance_ms(world, 1);
    ck_assert_int_eq(call_fetch(a, 0), -1);
    ck_assert_int_eq(call_fetch(a, 1), 6);
    world_advance_ms(world, CHECK_MS);
    ck_assert_ptr_null(tested_group(world));
}
END_TEST

START_TEST(offsets_age_from_when_the_group_became_empty)
{
    settle_group(a, "0123", NULL);
    call_commit(a, 0, 5);
    world_skip(world, 2L * RETENTION_MS, false);
    ck_assert_int_eq(call_fetch(a, 0), 5);
    call_leave(a);
    world_skip(world, RETENTION_MS - 1, false);
    ck_assert_int_eq(call_fetch(a, 0), 5);
    world_advance_ms(world, CHECK_MS);
    ck_assert_int_eq(call_fetch(a, 0), -1);
}
END_TEST

START_TEST(a_stable_group_loses_only_topics_that_it_left)
{
    a->topic = "other";
    settle_group(a, "", NULL);
    call_commit(a, 0, 5);
    struct fired_array fired = world_skip(world, RETENTION_MS, false);
    ck_assert_int_eq(fired.count, 1);
    ck_assert_str_eq(fired.items[0].kind, "offset_expiry");
    ck_assert_int_eq(call_fetch(a, 0), -1);
    assert_group(world, "Stable", 1, 1);
}
END_TEST

START_TEST(a_live_group_of_another_type_loses_nothing)
{
    a->protocol_type = "connect";
    settle_group(a, "", NULL);
    call_commit(a, 0, 5);
    world_skip(world, 2L * RETENTION_MS, false);
    ck_assert_int_eq(call_fetch(a, 0), 5);
}
END_TEST

START_TEST(a_commit_may_bring_its_own_retention)
{
    struct offset_commit_request_partition partition = {0, 5};
    struct offset_commit_request_topic topic = {BYTES("t"), .partitions = {&partition, 1}};
    const struct offset_commit_request request = {BYTES("g"), -1, .retention_time_ms = CHECK_MS + 1,
                                                  .topics = {&topic, 1}};

    start_again_with("memory=false", NULL);
    CALL(a->client, offset_commit, 4, &request);
    restart_broker();
    world_advance_ms(world, CHECK_MS);
    ck_assert_int_eq(call_fetch(a, 0), 5);
    world_advance_ms(world, CHECK_MS);
    ck_assert_int_eq(call_fetch(a, 0), -1);
}
END_TEST

START_TEST(pending_offsets_wait_for_their_transaction_across_a_restart)
{
    start_again_with("memory=false", NULL);
    call_commit(a, 0, 1);
    commit_pending(7, 0, 2);
    commit_pending(8, 1, 3);
    restart_broker();
    ck_assert(is_pending(0));
    ck_assert_int_eq(call_fetch(a, 0), 1);
    end_transaction(7, true);
    end_transaction(8, false);
    restart_broker();
    ck_assert(!is_pending(0) && !is_pending(1));
    ck_assert_int_eq(call_fetch(a, 0), 2);
    ck_assert_int_eq(call_fetch(a, 1), -1);
}
END_TEST

START_TEST(the_commit_sent_last_wins)
{
    start_again_with("memory=false", NULL);
    commit_pending(7, 0, 1);
    commit_pending(7, 1, 1);
    restart_broker();
    call_commit(a, 0, 2);
    commit_pending(8, 1, 2);
    end_transaction(8, true);
    end_transaction(7, true);
    ck_assert_int_eq(call_fetch(a, 0), 2);
    ck_assert_int_eq(call_fetch(a, 1), 2);
}
END_TEST

START_TEST(a_pending_offset_keeps_its_partition_from_expiring)
{
    call_commit(a, 0, 1);
    commit_pending(7, 0, 2);
    world_skip(world, 2L * RETENTION_MS, false);
    ck_assert_int_eq(call_fetch(a, 0), 1);
}
END_TEST

START_TEST(deleting_a_topic_deletes_its_offsets_pending_or_not)
{
    start_again_with("memory=false", NULL);
    call_commit(a, 0, 1);
    commit_pending(7, 1, 2);
    ck_assert(topic_delete(world_partition(world, "t", 0)->topic));
    world_add_topic(world, "t", 4, 1, "");
    restart_broker();
    end_transaction(7, true);
    ck_assert_int_eq(call_fetch(a, 0), -1);
    ck_assert_int_eq(call_fetch(a, 1), -1);
    ck_assert_int_eq(world->broker->groups->offset_store->count, 0);
    ck_assert_int_eq(world->broker->groups->metadata_bytes, 0);
}
END_TEST

START_TEST(at_the_limit_offsets_can_still_be_replaced)
{
    start_again_with("max.committed.offsets=1", NULL);
    assert_error(call_commit(a, 0, 1), NONE);
    assert_error(call_commit(a, 1, 1), POLICY_VIOLATION);
    assert_error(call_commit(a, 0, 2), NONE);
}
END_TEST

START_TEST(deleting_a_topic_reaches_every_group_and_no_other_topic)
{
    struct groups *groups = world->broker->groups;
    const struct bytes ids[] = {BYTES("first"), BYTES("gone"), BYTES("last")};
    world_add_topic(world, "u", 1, 1, "");
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        struct group *group = groups_require(groups, ids[i]);
        offsets_stage(groups->env->store, group->id, NO_PRODUCER, BYTES("t"), 0,
                      &offset_record_defaults);
        offsets_stage(groups->env->store, group->id, NO_PRODUCER, BYTES("u"), 0,
                      &offset_record_defaults);
    }
    ck_assert(store_commit(world->broker->env.store));
    ck_assert(group_delete(groups_find(groups, ids[1])));

    ck_assert(topic_delete(world_partition(world, "t", 0)->topic));
    ck_assert_int_eq(groups->offset_store->count, 2);
    ck_assert_ptr_nonnull(offsets_find_topic(groups_find(groups, ids[0]), BYTES("u")));
    ck_assert_ptr_nonnull(offsets_find_topic(groups_find(groups, ids[2]), BYTES("u")));
}
END_TEST

RUN_TESTS(set_up, tear_down, a_table_agrees_with_a_plain_array,
          offsets_without_members_age_from_each_commit,
          offsets_age_from_when_the_group_became_empty,
          a_stable_group_loses_only_topics_that_it_left, a_live_group_of_another_type_loses_nothing,
          a_commit_may_bring_its_own_retention,
          pending_offsets_wait_for_their_transaction_across_a_restart, the_commit_sent_last_wins,
          a_pending_offset_keeps_its_partition_from_expiring,
          deleting_a_topic_deletes_its_offsets_pending_or_not,
          at_the_limit_offsets_can_still_be_replaced,
          deleting_a_topic_reaches_every_group_and_no_other_topic)
