#include "broker/api/faults.h"
#include "broker/api/sessions.h"
#include "broker/cluster/cluster.h"
#include "protocol/codec/frame.h"
#include "tests/unit/support/suite.h"
#include "tests/unit/support/world.h"

static struct world *world;
static struct client *client;

static void start(const char *setting)
{
    world = world_new(setting, NULL);
    ck_assert_ptr_nonnull(cluster_create_topic(world->broker->cluster, BYTES("t"),
                                               &(struct placement){1, 1},
                                               (struct topic_record_override_array){0}));
    client = world_connect(world, 1, "c");
}

static void tear_down(void)
{
    world_free(world);
}

static void assert_logged(const char *text)
{
    ck_assert_msg(strstr(world->log.data, text) != NULL, "the log lacks \"%s\":\n%s", text,
                  world->log.data);
}

static void send_commit(int64_t offset)
{
    struct offset_commit_request_partition partition = {.committed_offset = offset};
    struct offset_commit_request_topic topic = {.name = BYTES("t"), .partitions = {&partition, 1}};
    struct offset_commit_request request = offset_commit_request_defaults;

    request.group_id = BYTES("g");
    request.topics = (struct offset_commit_request_topic_array){&topic, 1};
    SEND(client, offset_commit, 7, &request);
}

static int64_t committed_offset(void)
{
    struct offset_fetch_request_topic topic = {.name = BYTES("t"),
                                               .partition_indexes = {&(int32_t){0}, 1}};
    const struct offset_fetch_request request = {.group_id = BYTES("g"), .topics = {&topic, 1}};

    return CALL(world_connect(world, 1, "observer"), offset_fetch, 5, &request)
        ->topics.items->partitions.items->committed_offset;
}

static void send_long_poll(int32_t wait_ms)
{
    struct fetch_request_partition partition = fetch_request_partition_defaults;
    struct fetch_request_topic topic = {.topic = BYTES("t"), .partitions = {&partition, 1}};
    struct fetch_request request = fetch_request_defaults;

    request.max_wait_ms = wait_ms;
    request.min_bytes = 1;
    request.topics = (struct fetch_request_topic_array){&topic, 1};
    SEND(client, fetch, 11, &request);
}

static void add_fault(struct fault_rule rule)
{
    rule.subjects.partition = ANY_PARTITION;
    rule.node_id = ANY_NODE;
    faults_add(world->broker->faults, &rule);
    sessions_review_silence(world->broker->sessions);
}

START_TEST(a_request_may_arrive_a_byte_at_a_time)
{
    const struct bytes frame = BYTES("\0\0\0\12\0\22\0\0\0\0\0\1\377\377");

    start(NULL);
    for (size_t i = 0; i < frame.size; i++) {
        ck_assert_ptr_null(RECEIVE(client, api_versions, 0));
        client_send_bytes(client, (struct bytes){frame.data + i, 1});
    }
    ck_assert_int_gt(RECEIVE(client, api_versions, 0)->api_keys.count, 0);
}
END_TEST

START_TEST(requests_run_past_a_sync_but_replies_wait_for_it)
{
    start("memory=false");
    world_hold_syncs(world, true);
    send_commit(1);
    send_commit(2);
    SEND(client, api_versions, 0, &api_versions_request_defaults);
    uint64_t recorded = store_position(world->broker->env.store);
    ck_assert_ptr_null(RECEIVE(client, offset_commit, 7));

    world_hold_syncs(world, false);
    ck_assert_uint_eq(store_position(world->broker->env.store), recorded);
    ck_assert_ptr_nonnull(RECEIVE(client, offset_commit, 7));
    ck_assert_ptr_nonnull(RECEIVE(client, offset_commit, 7));
    ck_assert_ptr_nonnull(RECEIVE(client, api_versions, 0));
    ck_assert_int_eq(committed_offset(), 2);
}
END_TEST

START_TEST(nothing_runs_past_a_parked_request)
{
    start(NULL);
    send_long_poll(500);
    send_commit(1);
    world_advance_ms(world, 499);
    ck_assert_int_eq(committed_offset(), -1);
    world_advance_ms(world, 1);
    ck_assert_ptr_nonnull(RECEIVE(client, fetch, 11));
    ck_assert_ptr_nonnull(RECEIVE(client, offset_commit, 7));
}
END_TEST

START_TEST(a_malformed_request_closes_its_connection_after_earlier_replies)
{
    start("memory=false");
    world_hold_syncs(world, true);
    send_commit(1);
    client_send_bytes(client, BYTES("\0\0\0\14\0\14\0\0\0\0\0\1\377\377\0\7"));
    ck_assert(!client_is_closed(client));
    world_hold_syncs(world, false);
    ck_assert_ptr_nonnull(RECEIVE(client, offset_commit, 7));
    ck_assert(client_is_closed(client));
    assert_logged("Heartbeat v0 is malformed at group_id: the message ends early");
    ck_assert_int_eq(committed_offset(), 1);
}
END_TEST

START_TEST(another_protocol_is_named_in_the_log)
{
    start(NULL);
    client_send_bytes(client, BYTES("GET / HTTP/1.1\r\n"));
    ck_assert(client_is_closed(client));
    assert_logged("it seems to speak HTTP");
}
END_TEST

START_TEST(a_half_sent_request_has_less_time_than_an_idle_connection)
{
    start(NULL);
    struct client *idle = world_connect(world, 1, "idle");
    client_send_bytes(client, BYTES("\0\0\1\0\0"));
    world_advance_ms(world, world->settings.connection_request_timeout_ms);
    ck_assert(client_is_closed(client));
    ck_assert(!client_is_closed(idle));
    world_advance_ms(world, world->settings.connections_max_idle_ms);
    ck_assert(client_is_closed(idle));
}
END_TEST

START_TEST(past_the_total_limit_the_largest_holder_goes)
{
    start("connections.max.buffered.bytes=1000");
    struct client *modest = world_connect(world, 1, "modest");
    char *partial = arena_calloc(&world->arena, 1, 900);
    partial[1] = 1;
    client_send_bytes(client, (struct bytes){partial, 900});
    client_send_bytes(modest, (struct bytes){partial, 200});
    ck_assert(client_is_closed(client));
    ck_assert(!client_is_closed(modest));
}
END_TEST

START_TEST(an_error_fault_skips_counts_and_leaves_the_request_unapplied)
{
    const int expected[] = {KAFKA_NONE, KAFKA_NOT_COORDINATOR, KAFKA_NOT_COORDINATOR, KAFKA_NONE};
    const int stored[] = {0, 0, 0, 3};

    start(NULL);
    add_fault((struct fault_rule){
        .api = &offset_commit_api, .skip = 1, .count = 2, .error = KAFKA_NOT_COORDINATOR});
    for (int i = 0; i < 4; i++) {
        send_commit(i);
        ck_assert_int_eq(
            RECEIVE(client, offset_commit, 7)->topics.items->partitions.items->error_code,
            expected[i]);
        ck_assert_int_eq(committed_offset(), stored[i]);
    }
}
END_TEST

START_TEST(a_delayed_request_is_applied_when_the_delay_ends)
{
    start(NULL);
    add_fault((struct fault_rule){
        .client = BYTES("c"), .count = UNLIMITED_HITS, .action = FAULT_DELAY, .delay_ms = 100});
    send_commit(1);
    send_commit(2);
    ck_assert_int_eq(committed_offset(), -1);
    world_advance_ms(world, 100);
    ck_assert_int_eq(committed_offset(), 1);
    world_advance_ms(world, 100);
    ck_assert_int_eq(committed_offset(), 2);
}
END_TEST

START_TEST(a_lost_reply_is_lost_only_once_its_write_is_durable)
{
    start("memory=false");
    add_fault(
        (struct fault_rule){.api = &offset_commit_api, .count = 1, .action = FAULT_LOSE_REPLY});
    world_hold_syncs(world, true);
    send_commit(1);
    ck_assert(!client_is_closed(client));
    world_hold_syncs(world, false);
    ck_assert(client_is_closed(client));
    ck_assert_ptr_null(RECEIVE(client, offset_commit, 7));
    ck_assert_int_eq(committed_offset(), 1);
}
END_TEST

START_TEST(a_silenced_client_is_not_heard_and_must_reconnect_afterwards)
{
    start(NULL);
    send_long_poll(500);
    add_fault((struct fault_rule){
        .client = BYTES("c"), .count = UNLIMITED_HITS, .action = FAULT_SILENCE});
    send_commit(1);
    world_advance_ms(world, 1000);
    ck_assert_ptr_null(RECEIVE(client, fetch, 11));
    ck_assert(!client_is_closed(client));

    faults_clear(world->broker->faults);
    sessions_review_silence(world->broker->sessions);
    ck_assert_int_eq(committed_offset(), -1);
    ck_assert(client_is_closed(client));
}
END_TEST

RUN_TESTS(NULL, tear_down, a_request_may_arrive_a_byte_at_a_time,
          requests_run_past_a_sync_but_replies_wait_for_it, nothing_runs_past_a_parked_request,
          a_malformed_request_closes_its_connection_after_earlier_replies,
          another_protocol_is_named_in_the_log,
          a_half_sent_request_has_less_time_than_an_idle_connection,
          past_the_total_limit_the_largest_holder_goes,
          an_error_fault_skips_counts_and_leaves_the_request_unapplied,
          a_delayed_request_is_applied_when_the_delay_ends,
          a_lost_reply_is_lost_only_once_its_write_is_durable,
          a_silenced_client_is_not_heard_and_must_reconnect_afterwards)
