/* How far a group is behind. */
#include "broker/group/lag.h"
#include "tests/unit/group/fixture.h"

enum {
    LATEST = -1,
    EARLIEST = -2,
};

static int64_t lag(void)
{
    return group_lag(tested_group(world));
}

static void fill_two_partitions(void)
{
    world_produce(world, (struct test_batch){"a=1 b=2 c=3"});
    world_produce(world, (struct test_batch){"a=1 b=2", .partition = 1});
}

static int64_t list_offset(struct client *client, int64_t timestamp)
{
    struct list_offsets_request_partition partition = {0, -1, timestamp};
    struct list_offsets_request_topic topic = {BYTES("t"), {&partition, 1}};
    struct list_offsets_request request = {.replica_id = -1, .topics = {&topic, 1}};

    return CALL(client, list_offsets, 7, &request)->topics.items->partitions.items->offset;
}

static void fetch_from(struct client *client, int64_t offset)
{
    struct fetch_request *request = fetch_request_of(world, offset);

    request->max_wait_ms = 0;
    CALL(client, fetch, FETCH_VERSION, request);
}

/* As a consumer with no commit does, on another connection than its coordinator's. */
static void start_at(struct tester *tester, int64_t timestamp)
{
    struct client *to_leader = world_connect(world, 1, tester->name);

    ck_assert_int_eq(call_fetch(tester, 0), -1);
    fetch_from(to_leader, list_offset(to_leader, timestamp));
}

START_TEST(lag_stays_when_the_last_consumer_stops)
{
    start_again_with("memory=false", NULL);
    fill_two_partitions();
    settle_group(a, "0123", NULL);
    call_commit(a, 0, 1);
    ck_assert_int_eq(lag(), 4);
    call_leave(a);
    ck_assert_int_eq(lag(), 4);
    restart_broker();
    ck_assert_int_eq(lag(), 4);
}
END_TEST

START_TEST(a_topic_that_it_gave_up_counts_only_where_it_committed)
{
    world_add_topic(world, "u", 1, 1, "");
    fill_two_partitions();
    settle_group(a, "0123", NULL);
    call_commit(a, 0, 1);
    a->topic = "u";
    settle_group(a, "", NULL);
    ck_assert_int_eq(lag(), 2);
}
END_TEST

START_TEST(a_group_without_members_counts_only_what_it_committed)
{
    fill_two_partitions();
    call_commit(a, 0, 3);
    ck_assert_int_eq(lag(), 0);
}
END_TEST

START_TEST(lag_counts_from_where_the_consumer_started)
{
    world_produce(world, (struct test_batch){"a=1 b=2 c=3"});
    settle_group(a, "0123", NULL);
    ck_assert_int_eq(lag(), 3);
    start_at(a, LATEST);
    ck_assert_int_eq(lag(), 0);
    world_produce(world, (struct test_batch){"d=4"});
    ck_assert_int_eq(lag(), 1);
    start_at(a, EARLIEST);
    ck_assert_int_eq(lag(), 4);
}
END_TEST

START_TEST(asking_for_the_end_is_not_starting_there)
{
    world_produce(world, (struct test_batch){"a=1 b=2 c=3"});
    settle_group(a, "0123", NULL);
    call_fetch(a, 0);
    fetch_from(world_connect(world, 1, "a"), 3); /* A namesake that was reading already. */
    ck_assert_int_eq(lag(), 3);
    list_offset(a->client, LATEST);
    ck_assert_int_eq(lag(), 3);
    fetch_from(a->client, 0);
    fetch_from(a->client, 3);
    ck_assert_int_eq(lag(), 3);
}
END_TEST

START_TEST(another_clients_start_is_not_the_groups)
{
    world_produce(world, (struct test_batch){"a=1 b=2 c=3"});
    settle_group(a, "0123", NULL);
    call_fetch(a, 0);
    fetch_from(b->client, list_offset(b->client, LATEST));
    ck_assert_int_eq(lag(), 3);
}
END_TEST

START_TEST(a_subscribed_topic_counts_before_it_is_assigned)
{
    fill_two_partitions();
    settle_group(a, "", NULL); /* The leader has yet to hear of the topic. */
    ck_assert_int_eq(lag(), 5);
}
END_TEST

START_TEST(the_next_consumer_does_not_inherit_a_start)
{
    world_produce(world, (struct test_batch){"a=1 b=2 c=3"});
    settle_group(a, "0123", NULL);
    start_at(a, LATEST);
    call_leave(a);
    ck_assert_int_eq(lag(), 0);
    settle_group(b, "0123", NULL);
    ck_assert_int_eq(lag(), 3);
}
END_TEST

START_TEST(a_namesake_that_seeks_the_end_meanwhile_does_not_hide_the_lag)
{
    struct client *namesake = world_connect(world, 1, "a");
    struct client *fetcher = world_connect(world, 1, "a");

    world_produce(world, (struct test_batch){"a=1 b=2 c=3"});
    settle_group(a, "0123", NULL);
    call_fetch(a, 0);
    list_offset(a->client, EARLIEST);
    list_offset(namesake, LATEST);
    fetch_from(fetcher, 0);
    fetch_from(namesake, 3);
    ck_assert_int_eq(lag(), 3);
}
END_TEST

START_TEST(holders_are_listed_and_a_missing_partition_is_not)
{
    settle_group(a, "19", NULL);
    const struct group_lag measured = group_measure_lag(tested_group(world), &world->arena);
    ck_assert_int_eq(measured.partitions.count, 4);
    ck_assert_int_eq(measured.assigned_count, 1);
    ck_assert_ptr_null(measured.partitions.items[0].holder);
    ck_assert_ptr_eq(measured.partitions.items[1].holder, tested_group(world)->members);
}
END_TEST

RUN_TESTS(set_up, tear_down, lag_stays_when_the_last_consumer_stops,
          a_topic_that_it_gave_up_counts_only_where_it_committed,
          a_group_without_members_counts_only_what_it_committed,
          lag_counts_from_where_the_consumer_started, asking_for_the_end_is_not_starting_there,
          another_clients_start_is_not_the_groups, a_subscribed_topic_counts_before_it_is_assigned,
          the_next_consumer_does_not_inherit_a_start,
          a_namesake_that_seeks_the_end_meanwhile_does_not_hide_the_lag,
          holders_are_listed_and_a_missing_partition_is_not)
