#include "broker/cluster/nodes.h"

#include "broker/cluster/contents.h"
#include "broker/cluster/coordinators.h"
#include "broker/cluster/epochs.h"
#include "tests/unit/support/suite.h"
#include "tests/unit/support/topics.h"

enum {
    LAG_MS = 30000
};

static struct world *world;

/* Node 1 leads the partition, and all three have its first record. */
static void start(const char *overrides)
{
    world = world_new("memory=false", "nodes=3", "coordinator.load.ms=500",
                      "transaction.partition.verification.enable=false", NULL);
    world_add_topic(world, "t", 1, 3, overrides);
    world_produce(world, (struct test_batch){"a=0"});
}

static void tear_down(void)
{
    world_free(world);
}

static struct partition *partition(void)
{
    return world_partition(world, "t", 0);
}

static struct node *node(int32_t id)
{
    return &world->broker->cluster->nodes[id - 1];
}

/* Gives what became of the partition, or NULL. */
static const struct leader_change *control(bool (*change)(struct node *, struct election *),
                                           int32_t id)
{
    struct election election = {world->broker->cluster, &world->arena};
    ck_assert(change(node(id), &election));
    world_settle(world);
    FOR_EACH (each, election.changes)
        if (each->partition == partition())
            return each;
    return NULL;
}

static void lag_followers(void)
{
    node_lag(node(2));
    node_lag(node(3));
}

static enum kafka_error produce(const char *records, bool acks_one)
{
    return world_produce(world, (struct test_batch){records, .acks_one = acks_one})->error_code;
}

static struct client *send_batch(int32_t node_id, const char *records)
{
    struct client *client = world_connect(world, node_id, "producer");
    SEND(client, produce, PRODUCE_VERSION, produce_request_of(world, (struct test_batch){records}));
    return client;
}

static enum kafka_error elect(int8_t type)
{
    struct elect_leaders_request_topic topic = {BYTES("t"), {(int32_t[]){0}, 1}};
    struct elect_leaders_request request = {type, {&topic, 1}};
    return CALL(world_connect(world, 3, "admin"), elect_leaders, 2, &request)
        ->replica_election_results.items[0]
        .partition_result.items[0]
        .error_code;
}

static const struct fetch_response_partition *fetch(int32_t node_id, int version,
                                                    struct fetch_request *request)
{
    struct client *client = world_connect(world, node_id, "consumer");
    return CALL(client, fetch, version, request)->responses.items[0].partitions.items;
}

START_TEST(the_wrong_node_names_the_leader)
{
    start("");
    struct produce_response *response = RECEIVE(send_batch(2, "b=1"), produce, PRODUCE_VERSION);
    const struct produce_response_partition *result =
        response->responses.items[0].partition_responses.items;
    ck_assert_int_eq(result->error_code, KAFKA_NOT_LEADER_OR_FOLLOWER);
    ck_assert_int_eq(result->current_leader.leader_id, 1);
    ck_assert_int_eq(response->node_endpoints.count, 1);
    ck_assert_int_eq(response->node_endpoints.items[0].node_id, 1);
}
END_TEST

START_TEST(a_parked_fetch_learns_of_the_new_leader)
{
    start("");
    struct client *client = world_connect(world, 2, "consumer");
    struct fetch_request *request = fetch_request_of(world, 1);
    request->topics.items[0].topic_id = partition()->topic->id;
    request->topics.items[0].partitions.items[0].current_leader_epoch = 0;
    SEND(client, fetch, 16, request);
    control(node_stop, 1);

    struct fetch_response *response = RECEIVE(client, fetch, 16);
    const struct fetch_response_partition *result = response->responses.items[0].partitions.items;
    ck_assert_int_eq(result->error_code, KAFKA_FENCED_LEADER_EPOCH);
    ck_assert_int_eq(result->current_leader.leader_epoch, 1);
    ck_assert_int_eq(response->node_endpoints.items[0].node_id, 2);
}
END_TEST

START_TEST(a_crash_loses_what_the_successor_lacks)
{
    start("");
    lag_followers();
    struct test_batch batch = {"b=1 c=2 d=3", .acks_one = true, .producer_id = 7};
    ck_assert_int_eq(world_produce(world, batch)->base_offset, 1);
    ck_assert_int_eq(partition()->high_watermark, 1);

    const struct leader_change *change = control(node_crash, 1);
    ck_assert_int_eq(change->to, 2);
    ck_assert_int_eq(change->discarded_from, 1);
    ck_assert_int_eq(change->discarded_end, 4);
    ck_assert_ptr_nonnull(strstr(world->log.data, "discarded offsets 1 to 3 of t-0"));

    /* The producer is forgotten with its batch, so its retry is stored again. */
    ck_assert_int_eq(produce("e=4", true), KAFKA_NONE);
    ck_assert_int_eq(world_produce(world, batch)->base_offset, 2);
    world_restart(world);
    ck_assert_str_eq(world_consume(world), "0:a=0 1:e=4 2:b=1 3:c=2 4:d=3");
    ck_assert_int_eq(partition()->leader, 2);
    ck_assert_int_eq(partition_epoch_end(partition(), 0).end_offset, 1);
}
END_TEST

START_TEST(a_discarded_transaction_no_longer_holds_consumers_back)
{
    start("");
    lag_followers();
    world_produce(world, (struct test_batch){"b=1", .acks_one = true, .is_transactional = true,
                                             .producer_id = 7});
    control(node_crash, 1);
    node_catch_up(node(3));
    ck_assert_int_eq(produce("c=2", false), KAFKA_NONE);
    ck_assert_str_eq(world_consume(world), "0:a=0 1:c=2");
}
END_TEST

START_TEST(a_stop_loses_nothing_though_the_followers_lag)
{
    start("");
    lag_followers();
    produce("b=1", true);
    ck_assert_int_eq(control(node_stop, 1)->discarded_from, 2);

    struct list_offsets_request_partition latest = {.current_leader_epoch = -1, .timestamp = -1};
    struct list_offsets_request_topic topic = {BYTES("t"), {&latest, 1}};
    struct list_offsets_request request = {.replica_id = -1, .topics = {&topic, 1}};
    struct list_offsets_response *response =
        CALL(world_connect(world, 2, "consumer"), list_offsets, 5, &request);
    ck_assert_int_eq(response->topics.items[0].partitions.items[0].error_code,
                     KAFKA_OFFSET_NOT_AVAILABLE);
    node_catch_up(node(3));
    ck_assert_str_eq(world_consume(world), "0:a=0 1:b=1");
}
END_TEST

START_TEST(acks_all_waits_for_a_lagging_replica)
{
    start("");
    node_lag(node(3));
    struct client *first = send_batch(1, "b=1");
    ck_assert_ptr_null(receive_produce_result(first));
    node_catch_up(node(3));
    world_settle(world);
    ck_assert_int_eq(receive_produce_result(first)->error_code, KAFKA_NONE);

    node_lag(node(3));
    struct client *second = send_batch(1, "c=2");
    world_advance_ms(world, LAG_MS - 1);
    ck_assert_ptr_null(receive_produce_result(second));
    world_advance_ms(world, 1);
    ck_assert_int_eq(receive_produce_result(second)->error_code, KAFKA_NONE);
    ck_assert_int_eq(partition()->in_sync.count, 2);
}
END_TEST

START_TEST(a_write_that_times_out_stays_in_the_log)
{
    start("");
    node_lag(node(3));
    struct client *client = world_connect(world, 1, "producer");
    struct produce_request *request = produce_request_of(world, (struct test_batch){"b=1"});
    request->timeout_ms = 100;
    SEND(client, produce, PRODUCE_VERSION, request);
    world_advance_ms(world, 100);
    ck_assert_int_eq(receive_produce_result(client)->error_code, KAFKA_REQUEST_TIMED_OUT);
    node_catch_up(node(3));
    ck_assert_str_eq(world_consume(world), "0:a=0 1:b=1");
}
END_TEST

START_TEST(too_few_replicas_refuse_writes_and_stop_the_watermark)
{
    start("min.insync.replicas=2");
    lag_followers();
    struct client *client = send_batch(1, "b=1");
    world_advance_ms(world, LAG_MS);
    ck_assert_int_eq(receive_produce_result(client)->error_code,
                     KAFKA_NOT_ENOUGH_REPLICAS_AFTER_APPEND);
    ck_assert_int_eq(produce("c=2", false), KAFKA_NOT_ENOUGH_REPLICAS);
    ck_assert_int_eq(produce("d=3", true), KAFKA_NONE);
    ck_assert_str_eq(world_consume(world), "0:a=0");

    /* The last to leave holds all that was visible, so it may take over. */
    const struct leader_change *change = control(node_crash, 1);
    ck_assert_int_eq(change->to, 3);
    ck_assert(!change->is_unclean);
    ck_assert_str_eq(world_consume(world), "0:a=0");
}
END_TEST

static void go_offline(void)
{
    lag_followers();
    world_advance_ms(world, LAG_MS);
    ck_assert_int_eq(produce("b=1", false), KAFKA_NONE);
    ck_assert_int_eq(control(node_crash, 1)->to, NO_NODE);
    node_catch_up(node(2));
    ck_assert_int_eq(partition()->leader, NO_NODE);
}

START_TEST(an_offline_partition_returns_whole_with_its_leader)
{
    start("");
    go_offline();
    ck_assert_int_eq(elect(0), KAFKA_PREFERRED_LEADER_NOT_AVAILABLE);
    ck_assert_int_eq(control(node_start, 1)->to, 1);
    ck_assert_int_eq(partition()->leader_epoch, 2);
    ck_assert_str_eq(world_consume(world), "0:a=0 1:b=1");
}
END_TEST

START_TEST(an_offline_partition_returns_whole_after_a_restart)
{
    start("");
    go_offline();
    world_restart(world);
    ck_assert_int_eq(partition()->in_sync.count, 3);
    ck_assert_str_eq(world_consume(world), "0:a=0 1:b=1");
}
END_TEST

START_TEST(a_consumer_detects_an_unclean_election)
{
    start("");
    go_offline();
    ck_assert_int_eq(elect(1), KAFKA_NONE);
    ck_assert_int_eq(produce("c=2 d=3", false), KAFKA_NONE);

    struct fetch_request *request = fetch_request_of(world, 2);
    request->topics.items[0].partitions.items[0].last_fetched_epoch = 0;
    const struct fetch_response_partition *result = fetch(2, FETCH_VERSION, request);
    ck_assert_int_eq(result->diverging_epoch.epoch, 0);
    ck_assert_int_eq(result->diverging_epoch.end_offset, 1);

    control(node_start, 1);
    ck_assert_int_eq(elect(0), KAFKA_NONE);
    ck_assert_str_eq(world_consume(world), "0:a=0 1:c=2 2:d=3");
}
END_TEST

START_TEST(allowing_unclean_elections_holds_one)
{
    start("");
    go_offline();
    struct topic_record_override allow = {BYTES("unclean.leader.election.enable"), BYTES("true")};
    ck_assert(
        topic_set_overrides(partition()->topic, (struct topic_record_override_array){&allow, 1}));
    world_settle(world);
    ck_assert_int_eq(partition()->leader, 2);
    world_restart(world);
    ck_assert_int_eq(partition()->leader_epoch, 2);
    ck_assert_str_eq(world_consume(world), "0:a=0");
}
END_TEST

START_TEST(a_coordinator_moves_and_loads)
{
    start("");
    const struct cluster *cluster = world->broker->cluster;
    struct bytes group = BYTES("b");
    ck_assert_int_eq(cluster_check_coordinator(cluster, GROUP_COORDINATOR, group, 1), KAFKA_NONE);
    ck_assert_int_eq(cluster_check_coordinator(cluster, GROUP_COORDINATOR, group, 2),
                     KAFKA_NOT_COORDINATOR);
    control(node_crash, 1);
    world_advance_ms(world, 499);
    ck_assert_int_eq(cluster_check_coordinator(cluster, GROUP_COORDINATOR, group, 2),
                     KAFKA_COORDINATOR_LOAD_IN_PROGRESS);
    ck_assert_int_eq(cluster_check_coordinator(cluster, GROUP_COORDINATOR, BYTES("c"), 2),
                     KAFKA_NONE);
    world_advance_ms(world, 1);
    ck_assert_int_eq(cluster_check_coordinator(cluster, GROUP_COORDINATOR, group, 2), KAFKA_NONE);
}
END_TEST

static void act_at_random(struct random *random)
{
    int32_t id = 1 + (int32_t)random_below(random, 3);
    uint64_t choice = random_below(random, 40);
    if (choice < 8)
        control(choice < 4 ? node_stop : node_crash, id);
    else if (choice < 24)
        control(node_start, id);
    else if (choice < 34 && node(id)->is_up)
        (choice < 29 ? node_lag : node_catch_up)(node(id));
    else if (choice < 39)
        world_advance_ms(world, LAG_MS / 2);
    else
        world_restart(world);
}

START_TEST(nothing_that_was_visible_is_lost_without_an_unclean_election)
{
    const char *const minimums[] = {"", "min.insync.replicas=2", "min.insync.replicas=3"};
    for (size_t i = 0; i < COUNT_OF(minimums); i++) {
        if (i > 0)
            world_free(world);
        start(minimums[i]);
        struct random random = {i};
        int64_t visible = 0;
        for (int step = 0; step < 200; step++) {
            act_at_random(&random);
            ck_assert_int_ge(partition()->high_watermark, visible);
            if (partition()->leader != NO_NODE)
                ck_assert_int_eq(produce("k=v", true), KAFKA_NONE);
            visible = partition()->high_watermark;
        }
        ck_assert_int_gt(visible, 20);
    }
}
END_TEST

START_TEST(an_epoch_begins_where_a_log_cut_inside_a_batch_ends)
{
    start("unclean.leader.election.enable=true");
    control(node_crash, 2);
    control(node_crash, 3);
    ck_assert_int_eq(produce("b=1 c=2 d=3", false), KAFKA_NONE);
    ck_assert_int_eq(partition_delete_before(partition(), 2), 0);
    control(node_crash, 1);
    ck_assert_int_eq(control(node_start, 2)->discarded_from, 1);
    ck_assert_int_eq(partition_epoch_start(partition()), partition()->log_end_offset);
    ck_assert_int_eq(partition_epoch_end(partition(), 0).end_offset, partition()->log_end_offset);
}
END_TEST

RUN_TESTS(NULL, tear_down, the_wrong_node_names_the_leader, a_parked_fetch_learns_of_the_new_leader,
          a_crash_loses_what_the_successor_lacks,
          a_discarded_transaction_no_longer_holds_consumers_back,
          a_stop_loses_nothing_though_the_followers_lag, acks_all_waits_for_a_lagging_replica,
          a_write_that_times_out_stays_in_the_log,
          too_few_replicas_refuse_writes_and_stop_the_watermark,
          an_offline_partition_returns_whole_with_its_leader,
          an_offline_partition_returns_whole_after_a_restart,
          a_consumer_detects_an_unclean_election, allowing_unclean_elections_holds_one,
          a_coordinator_moves_and_loads,
          nothing_that_was_visible_is_lost_without_an_unclean_election,
          an_epoch_begins_where_a_log_cut_inside_a_batch_ends)
