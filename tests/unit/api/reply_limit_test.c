/* A request that names one thing over and over is answered only up to response.max.bytes. */
#include "protocol/records/builder.h"
#include "tests/unit/support/suite.h"
#include "tests/unit/support/topics.h"

enum {
    REPEATS = 1000
};

static struct world *world;
static struct client *client;

static void set_up(void)
{
    world = world_new("response.max.bytes=40000", NULL);
    world_add_topic(world, "t", 1, 1, "");
    client = world_connect(world, 1, "repeater");
}

static void tear_down(void)
{
    bool is_named = strstr(world->log.data, "response.max.bytes") != NULL;
    world_free(world);
    ck_assert(is_named);
}

static struct bytes_array repeated_name(void)
{
    struct bytes_array names = {0};
    while (names.count < REPEATS)
        bytes_array_add(&world->arena, &names, BYTES("name"));
    return names;
}

#define assert_cut_short(items)                                                                    \
    do {                                                                                           \
        ck_assert_int_ne((items)[0].error_code, KAFKA_POLICY_VIOLATION);                           \
        ck_assert_int_eq((items)[REPEATS - 1].error_code, KAFKA_POLICY_VIOLATION);                 \
    } while (0)

START_TEST(groups_of_either_protocol)
{
    const struct describe_groups_request classic = {.groups = repeated_name()};
    assert_cut_short(CALL(client, describe_groups, 6, &classic)->groups.items);
    const struct consumer_group_describe_request consumer = {.group_ids = repeated_name()};
    assert_cut_short(CALL(client, consumer_group_describe, 1, &consumer)->groups.items);
}

START_TEST(offsets)
{
    struct offset_fetch_request request = {0};
    while (request.groups.count < REPEATS)
        offset_fetch_request_group_add(&world->arena, &request.groups)->group_id = BYTES("name");
    assert_cut_short(CALL(client, offset_fetch, 8, &request)->groups.items);
}

START_TEST(transactions)
{
    const struct describe_transactions_request request = {.transactional_ids = repeated_name()};
    assert_cut_short(CALL(client, describe_transactions, 0, &request)->transaction_states.items);
}

START_TEST(producers)
{
    world_produce(world, (struct test_batch){"a=0", .producer_id = 7});
    struct describe_producers_request_topic topic = {BYTES("t"), {(int32_t[REPEATS]){0}, REPEATS}};
    const struct describe_producers_request request = {{&topic, 1}};
    assert_cut_short(CALL(client, describe_producers, 0, &request)->topics.items->partitions.items);
}

START_TEST(record_errors)
{
    struct batch_builder builder = batch_builder_new();
    struct buffer batch = {0};
    for (int i = 0; i < REPEATS; i++)
        batch_builder_add(&builder, &(struct record){.timestamp = INT64_MAX});
    batch_builder_finish(&builder, &batch);
    struct produce_request *request = produce_request_of(world, (struct test_batch){"a=0"});
    request->topic_data.items->partition_data.items->records.bytes = buffer_bytes(&batch);
    SEND(client, produce, PRODUCE_VERSION, request);
    buffer_free(&batch);

    const struct produce_response_partition *result = receive_produce_result(client);
    ck_assert_int_eq(result->error_code, KAFKA_INVALID_TIMESTAMP);
    ck_assert_int_gt(result->record_errors.count, 0);
    ck_assert_int_lt(result->record_errors.count, REPEATS);
}

RUN_TESTS(set_up, tear_down, groups_of_either_protocol, offsets, transactions, producers,
          record_errors)
