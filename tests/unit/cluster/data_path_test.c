/* What scenarios cannot show of Produce and Fetch: syncs, restarts, limits and departures. */
#include "broker/api/records/fetches.h"
#include "broker/cluster/contents.h"
#include "broker/cluster/coordinators.h"
#include "tests/unit/support/suite.h"
#include "tests/unit/support/topics.h"

static struct world *world;
static struct client *producer, *consumer;

static void start(const char *setting)
{
    world = world_new("memory=false", setting, NULL);
    world_add_topic(world, "t", 2, 1, "");
    producer = world_connect(world, 1, "producer");
    consumer = world_connect(world, 1, "consumer");
}

static void tear_down(void)
{
    world_free(world);
}

static void send_batch(struct test_batch batch)
{
    SEND(producer, produce, PRODUCE_VERSION, produce_request_of(world, batch));
}

static struct fetch_response *receive_fetch(void)
{
    return RECEIVE(consumer, fetch, FETCH_VERSION);
}

static struct fetch_response *fetch_in_session(int32_t id, int32_t epoch, int32_t partition)
{
    struct fetch_request *request = fetch_request_of(world, 0);
    request->max_wait_ms = 0;
    request->session_id = id;
    request->session_epoch = epoch;
    request->topics.items[0].partitions.items[0].partition = partition;
    return CALL(consumer, fetch, FETCH_VERSION, request);
}

START_TEST(nobody_hears_of_a_batch_before_it_is_synced)
{
    start(NULL);
    SEND(consumer, fetch, FETCH_VERSION, fetch_request_of(world, 0));
    world_hold_syncs(world, true);
    send_batch((struct test_batch){"a=1", .acks_one = true, .producer_id = 7});
    send_batch((struct test_batch){"a=1", .producer_id = 7});
    send_batch((struct test_batch){"b=2", .producer_id = 7, .sequence = 1});
    ck_assert_ptr_null(receive_produce_result(producer));
    ck_assert_ptr_null(receive_fetch());
    ck_assert_int_eq(world_partition(world, "t", 0)->log_end_offset, 2);

    world_hold_syncs(world, false);
    ck_assert_int_eq(receive_produce_result(producer)->base_offset, 0);
    ck_assert_int_eq(receive_produce_result(producer)->base_offset, 0);
    ck_assert_int_eq(receive_produce_result(producer)->base_offset, 1);
    ck_assert_int_gt(receive_fetch()->responses.items[0].partitions.items[0].high_watermark, 0);
}
END_TEST

START_TEST(a_slow_sync_is_no_timeout)
{
    start(NULL);
    world_hold_syncs(world, true);
    send_batch((struct test_batch){"a=1"});
    world_advance_ms(world, 120000);
    world_hold_syncs(world, false);
    ck_assert_int_eq(receive_produce_result(producer)->error_code, KAFKA_NONE);
}
END_TEST

START_TEST(deleting_a_topic_answers_those_who_wait_on_it)
{
    start(NULL);
    SEND(consumer, fetch, FETCH_VERSION, fetch_request_of(world, 0));
    world_hold_syncs(world, true);
    send_batch((struct test_batch){"a=1"});
    ck_assert(topic_delete(world_partition(world, "t", 0)->topic));
    world_hold_syncs(world, false);
    ck_assert_int_eq(receive_produce_result(producer)->error_code,
                     KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    ck_assert_int_eq(receive_fetch()->responses.items[0].partitions.items[0].error_code,
                     KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
}
END_TEST

START_TEST(a_retry_after_a_restart_is_no_duplicate)
{
    start(NULL);
    for (int32_t i = 0; i < 6; i++)
        world_produce(world, (struct test_batch){"a=1", .producer_id = 7, .sequence = i});
    ck_assert_int_eq(partition_delete_before(world_partition(world, "t", 0), 4), 0);
    world_restart(world);

    struct test_batch retry = {"a=1", .producer_id = 7, .sequence = 1};
    ck_assert_int_eq(world_produce(world, retry)->base_offset, 1);
    retry.sequence = 0;
    ck_assert_int_eq(world_produce(world, retry)->error_code, KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
    ck_assert_str_eq(world_consume(world), "4:a=1 5:a=1");
}
END_TEST

START_TEST(an_idle_producer_is_forgotten)
{
    start("producer.id.expiration.ms=1000");
    struct test_batch batch = {"a=1", .producer_id = 7};
    world_produce(world, batch);
    world_advance_ms(world, 999);
    ck_assert_int_eq(world_produce(world, batch)->base_offset, 0);
    world_advance_ms(world, 300000);
    ck_assert_uint_eq(world->broker->cluster->producer_quota.used, 0);
    ck_assert_int_eq(world_produce(world, batch)->base_offset, 1);
}
END_TEST

START_TEST(a_full_memory_refuses_writes_until_room_is_made)
{
    world = world_new("log.memory.limit.bytes=200000", NULL);
    struct partition *partition = world_add_topic(world, "t", 1, 1, "")->partitions[0];
    struct test_batch batch = {arena_printf(&world->arena, "a=%010000d", 0).data};
    const struct produce_response_partition *result;
    int64_t accepted = 0;
    while ((result = world_produce(world, batch))->error_code == KAFKA_NONE)
        ck_assert_int_le(++accepted, 20);

    ck_assert_int_gt(accepted, 5);
    ck_assert_int_eq(result->error_code, KAFKA_POLICY_VIOLATION);
    ck_assert_ptr_nonnull(memmem(result->error_message.data, result->error_message.size,
                                 "log.memory.limit.bytes", 22));
    ck_assert_int_eq(partition->log_start_offset, 0);
    ck_assert_int_eq(partition->high_watermark, accepted);
    ck_assert_int_eq(partition_delete_before(partition, accepted), 0);
    ck_assert_int_eq(world_produce(world, batch)->base_offset, accepted);
}
END_TEST

START_TEST(a_departed_consumer_leaves_nothing_parked)
{
    start(NULL);
    SEND(consumer, fetch, FETCH_VERSION, fetch_request_of(world, 0));
    ck_assert_ptr_nonnull(world_partition(world, "t", 0)->watchers);
    ck_assert_ptr_null(world_partition(world, "t", 1)->watchers);
    client_disconnect(consumer);
    ck_assert_ptr_null(world_partition(world, "t", 0)->watchers);
    ck_assert_ptr_null(world->broker->fetches->parked);
}
END_TEST

START_TEST(a_skip_of_time_does_not_end_a_long_poll)
{
    start(NULL);
    SEND(consumer, fetch, FETCH_VERSION, fetch_request_of(world, 0));
    world_age_records(world, 5000);
    world_advance_ms(world, 999);
    ck_assert_ptr_null(receive_fetch());
    world_advance_ms(world, 1);
    ck_assert_ptr_nonnull(receive_fetch());
}
END_TEST

START_TEST(a_full_cache_declines_sessions_until_one_is_stale)
{
    start("max.incremental.fetch.session.cache.slots=1");
    int32_t first = fetch_in_session(0, 0, 0)->session_id;
    ck_assert_int_ne(first, 0);
    struct fetch_response *declined = fetch_in_session(0, 0, 0);
    ck_assert_int_eq(declined->session_id, 0);
    ck_assert_int_eq(declined->responses.count, 1);

    world_advance_ms(world, 120001);
    ck_assert_int_ne(fetch_in_session(0, 0, 0)->session_id, 0);
    ck_assert_int_eq(fetch_in_session(first, 1, 0)->error_code, KAFKA_FETCH_SESSION_ID_NOT_FOUND);
}
END_TEST

START_TEST(a_session_that_outgrows_the_limit_ends)
{
    start("fetch.sessions.max.partitions=2");
    int32_t id = fetch_in_session(0, 0, 0)->session_id;
    ck_assert_int_eq(fetch_in_session(id, 1, 1)->error_code, KAFKA_NONE);
    ck_assert_int_eq(fetch_in_session(id, 2, 2)->error_code, KAFKA_FETCH_SESSION_ID_NOT_FOUND);
    ck_assert_int_eq(world->broker->fetches->session_partitions, 0);
}
END_TEST

START_TEST(a_session_used_from_elsewhere_answers_its_parked_fetch)
{
    start(NULL);
    struct fetch_request *request = fetch_request_of(world, 0);
    request->session_id = fetch_in_session(0, 0, 0)->session_id;
    request->session_epoch = 1;
    SEND(producer, fetch, FETCH_VERSION, request);
    ck_assert_ptr_null(RECEIVE(producer, fetch, FETCH_VERSION));
    ck_assert_int_eq(fetch_in_session(request->session_id, -1, 0)->session_id, 0);
    ck_assert_ptr_nonnull(RECEIVE(producer, fetch, FETCH_VERSION));
}
END_TEST

START_TEST(internal_topics_cannot_be_read)
{
    start(NULL);
    struct fetch_request *request = fetch_request_of(world, 0);
    request->topics.items[0].topic =
        cluster_require_internal_topic(world->broker->cluster, GROUP_COORDINATOR)->name;
    struct fetch_response *response = CALL(consumer, fetch, FETCH_VERSION, request);
    ck_assert_int_eq(response->responses.items[0].partitions.items[0].error_code,
                     KAFKA_TOPIC_AUTHORIZATION_FAILED);
}
END_TEST

RUN_TESTS(NULL, tear_down, nobody_hears_of_a_batch_before_it_is_synced, a_slow_sync_is_no_timeout,
          deleting_a_topic_answers_those_who_wait_on_it, a_retry_after_a_restart_is_no_duplicate,
          an_idle_producer_is_forgotten, a_full_memory_refuses_writes_until_room_is_made,
          a_departed_consumer_leaves_nothing_parked, a_skip_of_time_does_not_end_a_long_poll,
          a_full_cache_declines_sessions_until_one_is_stale, a_session_that_outgrows_the_limit_ends,
          a_session_used_from_elsewhere_answers_its_parked_fetch, internal_topics_cannot_be_read)
