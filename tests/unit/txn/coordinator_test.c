/* What scenarios cannot reach: crashes, held syncs, lost replicas, long times and limits. */
#include <stdlib.h>

#include "broker/base/findings.h"
#include "broker/cluster/contents.h"
#include "broker/cluster/coordinators.h"
#include "broker/cluster/nodes.h"
#include "broker/cluster/producers.h"
#include "broker/txn/coordinator.h"
#include "protocol/records/builder.h"
#include "tests/unit/support/full_journal.h"
#include "tests/unit/support/suite.h"
#include "tests/unit/support/world.h"

#define ID BYTES("payer")
#define TOPIC BYTES("payments")
#define DAY_MS INT64_C(86400000)

enum {
    TIMEOUT_MS = 60000
};

static struct world *world;
static struct client *client;
static struct producer_identity self;
static int32_t sequences[2];
static bool is_version_2;

static struct partition *partition_at(int32_t index)
{
    return cluster_find_partition(world->broker->cluster, TOPIC, index);
}

static const char *state(void)
{
    return txn_state_name(txns_find(world->broker->txns, ID));
}

static void connect_to_broker(void)
{
    client = world_connect(world, 1, "payer");
}

static enum kafka_error init_as(struct bytes id, struct producer_identity claimed)
{
    const struct init_producer_id_request request = {id, TIMEOUT_MS, claimed.id, claimed.epoch};
    const struct init_producer_id_response *response = CALL(client, init_producer_id, 5, &request);
    if (response->error_code == KAFKA_NONE) {
        self = (struct producer_identity){response->producer_id, response->producer_epoch};
        sequences[0] = sequences[1] = 0;
    }
    return response->error_code;
}

static void begin_with(struct world *new_world, bool version_2)
{
    world = new_world;
    is_version_2 = version_2;
    ck_assert(cluster_create_topic(world->broker->cluster, TOPIC, &(struct placement){2, 1},
                                   (struct topic_record_override_array){0}));
    connect_to_broker();
    ck_assert_int_eq(init_as(ID, NO_PRODUCER_IDENTITY), KAFKA_NONE);
}

static void shell(const char *command)
{
    ck_assert_int_eq(system(command), 0); // NOLINT(bugprone-command-processor): our own text.
}

static void tear_down(void)
{
    world_free(world);
}

static enum kafka_error add(int32_t index)
{
    struct add_partitions_to_txn_request_topic topic = {TOPIC, {&index, 1}};
    const struct add_partitions_to_txn_request request = {
        {0}, ID, self.id, self.epoch, {&topic, 1}};
    return CALL(client, add_partitions_to_txn, 3, &request)
        ->results_by_topic_v3_and_below.items->results_by_partition.items->partition_error_code;
}

static void send_record(int32_t index)
{
    struct batch_builder builder = batch_builder_new();
    builder.header.attributes = BATCH_TRANSACTIONAL;
    builder.header.producer_id = self.id;
    builder.header.producer_epoch = self.epoch;
    builder.header.base_sequence = sequences[index]++;
    batch_builder_add(&builder, &(struct record){.timestamp = world->clock.wall_ms});
    struct buffer batch = {0};
    batch_builder_finish(&builder, &batch);

    struct produce_request_partition partition = {index, {buffer_bytes(&batch)}};
    struct produce_request_topic topic = {.name = TOPIC, .partition_data = {&partition, 1}};
    const struct produce_request request = {ID, -1, 30000, {&topic, 1}};
    SEND(client, produce, is_version_2 ? 12 : 11, &request);
    buffer_free(&batch);
}

static const struct produce_response_partition *receive_acknowledgement(void)
{
    return RECEIVE(client, produce, 12)->responses.items->partition_responses.items;
}

static int64_t write_record(int32_t index)
{
    if (!is_version_2)
        ck_assert_int_eq(add(index), KAFKA_NONE);
    send_record(index);
    const struct produce_response_partition *result = receive_acknowledgement();
    ck_assert_int_eq(result->error_code, KAFKA_NONE);
    return result->base_offset;
}

static void send_offset(int64_t offset)
{
    struct txn_offset_commit_request_partition partition = {.committed_offset = offset};
    struct txn_offset_commit_request_topic topic = {.name = TOPIC, .partitions = {&partition, 1}};
    const struct txn_offset_commit_request request = {ID, BYTES("group"),       self.id, self.epoch,
                                                      -1, .topics = {&topic, 1}};
    const struct txn_offset_commit_response *response =
        CALL(client, txn_offset_commit, 5, &request);
    ck_assert_int_eq(response->topics.items->partitions.items->error_code, KAFKA_NONE);
}

/* Or minus the error. */
static int64_t stable_offset_of_group(void)
{
    struct offset_fetch_request_topic topic = {.name = TOPIC,
                                               .partition_indexes = {&(int32_t){0}, 1}};
    const struct offset_fetch_request request = {
        BYTES("group"), {&topic, 1}, .require_stable = true};
    const struct offset_fetch_response_partition *result =
        CALL(client, offset_fetch, 7, &request)->topics.items->partitions.items;
    return result->error_code != KAFKA_NONE ? -result->error_code : result->committed_offset;
}

static void send_end(bool commits)
{
    const struct end_txn_request request = {ID, self.id, self.epoch, commits};
    SEND(client, end_txn, is_version_2 ? 5 : 4, &request);
}

static enum kafka_error receive_end(void)
{
    const struct end_txn_response *response = RECEIVE(client, end_txn, is_version_2 ? 5 : 4);
    ck_assert_ptr_nonnull(response);
    if (response->error_code == KAFKA_NONE && is_version_2) {
        self = (struct producer_identity){response->producer_id, response->producer_epoch};
        sequences[0] = sequences[1] = 0;
    }
    return response->error_code;
}

static enum kafka_error end(bool commits)
{
    send_end(commits);
    return receive_end();
}

static void assert_log(int32_t index, int64_t stable_offset, int64_t end_offset, size_t aborts)
{
    const struct partition *partition = partition_at(index);
    ck_assert_int_eq(partition_last_stable_offset(partition), stable_offset);
    ck_assert_int_eq(partition->high_watermark, end_offset);
    ck_assert_uint_eq(partition->producers->aborted.count, aborts);
}

/* Copies the files as they are now, beside the data directory, until cut_power(). */
static const char *photograph(const char *name)
{
    const char *directory = world->settings.data_dir;
    const char *copy = arena_printf(&world->arena, "%s-%s", directory, name).data;
    shell(arena_printf(&world->arena, "cp -a %s %s", directory, copy).data);
    return copy;
}

/* Starts again with the journal as it was at one moment, and the record logs as at another. */
static void cut_power(const char *journal_from, const char *logs_from)
{
    const char *directory = world->settings.data_dir;
    const char *wreck = arena_printf(&world->arena, "%s/wreck", directory).data;
    shell(arena_printf(&world->arena,
                       "cp -a %s %s && rm %s/*.journal && cp -a %s/*.journal %s && rm -r %s-*",
                       logs_from, wreck, wreck, journal_from, wreck, directory)
              .data);
    world->settings.data_dir = wreck;
    world_restart(world);
    connect_to_broker();
}

static void write_everywhere(void)
{
    write_record(0);
    write_record(1);
    send_offset(7);
}

static void continue_after_a_crash(bool version_2)
{
    begin_with(world_new("memory=false", NULL), version_2);
    write_everywhere();
    const char *open = photograph("open");
    cut_power(open, open);

    assert_log(0, 0, 1, 0);
    ck_assert_int_eq(stable_offset_of_group(), -KAFKA_UNSTABLE_OFFSET_COMMIT);
    ck_assert_int_eq(write_record(0), 1);
    ck_assert_int_eq(end(true), KAFKA_NONE);
    assert_log(0, 3, 3, 0);
    assert_log(1, 2, 2, 0);
    ck_assert_int_eq(stable_offset_of_group(), 7);
}

static void lose_the_markers(bool version_2, bool commits)
{
    begin_with(world_new("memory=false", NULL), version_2);
    write_everywhere();
    const char *open = photograph("open");
    ck_assert_int_eq(end(commits), KAFKA_NONE);
    cut_power(photograph("decided"), open);

    for (int restarts = 0; restarts < 2; restarts++) {
        assert_log(0, 2, 2, !commits);
        assert_log(1, 2, 2, !commits);
        ck_assert_int_eq(stable_offset_of_group(), commits ? 7 : -1);
        world_restart(world);
        connect_to_broker();
    }
    ck_assert_int_eq(write_record(0), 2);
}

static void replay_an_ending_under_the_next_transaction(bool version_2)
{
    begin_with(world_new("memory=false", NULL), version_2);
    write_everywhere();
    ck_assert_int_eq(end(false), KAFKA_NONE);
    const char *decided = photograph("decided");
    write_record(0);
    cut_power(decided, photograph("next"));

    assert_log(0, 2, 3, 1);
    ck_assert_int_eq(end(true), KAFKA_NONE);
    assert_log(0, 4, 4, 1);
}

START_TEST(an_open_transaction_continues_after_a_crash)
{
    continue_after_a_crash(false);
    tear_down();
    continue_after_a_crash(true);
}
END_TEST

START_TEST(a_decision_gets_the_markers_that_a_crash_took)
{
    for (int variant = 0; variant < 4; variant++) {
        if (variant > 0)
            tear_down();
        lose_the_markers(variant / 2, variant % 2);
    }
}
END_TEST

START_TEST(recovery_does_not_end_the_next_transaction_with_an_old_marker)
{
    replay_an_ending_under_the_next_transaction(false);
    tear_down();
    replay_an_ending_under_the_next_transaction(true);
}
END_TEST

START_TEST(a_batch_that_outlived_its_addition_stays_in_the_transaction)
{
    begin_with(world_new("memory=false", NULL), true);
    write_record(0);
    end(true);
    const char *idle = photograph("idle");
    write_record(0);
    cut_power(idle, photograph("written"));
    assert_log(0, 2, 3, 0);

    sequences[0] = 0;
    ck_assert_int_eq(write_record(0), 2);
    ck_assert_int_eq(end(true), KAFKA_NONE);
    assert_log(0, 4, 4, 0);
}
END_TEST

START_TEST(such_a_batch_stays_in_while_the_last_markers_are_written_again)
{
    begin_with(world_new("memory=false", NULL), true);
    write_record(1);
    end(true);
    write_record(0);
    const char *unmarked = photograph("unmarked");
    end(true);
    const char *idle = photograph("idle");
    write_record(1);
    const char *written = photograph("written");
    shell(arena_printf(&world->arena, "cp %s/logs/*/0-*.log %s/logs/*/", unmarked, written).data);
    cut_power(idle, written);

    sequences[1] = 0;
    ck_assert_int_eq(write_record(1), 2);
    ck_assert_int_eq(end(true), KAFKA_NONE);
    assert_log(1, 4, 4, 0);
}
END_TEST

START_TEST(a_transaction_that_the_journal_lost_is_aborted)
{
    begin_with(world_new("memory=false", "fsync=false", NULL), true);
    write_record(0);
    end(true);
    const char *early = photograph("early");
    init_as(ID, NO_PRODUCER_IDENTITY);
    write_record(0);
    cut_power(early, photograph("written"));
    assert_log(0, 4, 4, 1);
    ck_assert_ptr_nonnull(strstr(world->log.data, "open at offset 2; aborting it"));
}
END_TEST

START_TEST(a_commit_follows_its_records_and_markers_follow_the_commit)
{
    begin_with(world_new("memory=false", NULL), true);
    world_hold_syncs(world, true);
    send_record(0);
    send_end(true);
    world_hold_syncs(world, false);
    ck_assert_int_eq(receive_acknowledgement()->error_code, KAFKA_NONE);
    ck_assert_int_eq(receive_end(), KAFKA_CONCURRENT_TRANSACTIONS);

    world_hold_syncs(world, true);
    send_end(true);
    ck_assert_ptr_null(RECEIVE(client, end_txn, 5));
    ck_assert_str_eq(state(), "PrepareCommit");
    ck_assert_int_eq(partition_at(0)->log_end_offset, 1);
    send_record(0);
    world_hold_syncs(world, false);
    ck_assert_int_eq(receive_end(), KAFKA_NONE);
    ck_assert_int_eq(receive_acknowledgement()->error_code, KAFKA_INVALID_PRODUCER_EPOCH);
    assert_log(0, 2, 2, 0);
}
END_TEST

START_TEST(no_producer_id_is_given_twice)
{
    begin_with(world_new("memory=false", NULL), true);
    for (int i = 0; i < 1500; i++) {
        int64_t previous = self.id;
        if (i == 1200) {
            const char *now = photograph("now");
            cut_power(now, now);
        }
        ck_assert_int_eq(init_as(NULL_BYTES, NO_PRODUCER_IDENTITY), KAFKA_NONE);
        ck_assert_int_gt(self.id, previous);
    }

    struct problem problem;
    int64_t before_reset = self.id;
    world_advance_ms(world, 5);
    ck_assert(broker_reset(world->broker, &problem));
    connect_to_broker();
    init_as(NULL_BYTES, NO_PRODUCER_IDENTITY);
    ck_assert_int_gt(self.id, before_reset);
}
END_TEST

static void use_up_epochs(void)
{
    const struct txn_caller caller = {ID, NO_PRODUCER_IDENTITY, 1};
    while (self.epoch < INT16_MAX - 1)
        ck_assert_int_eq(
            txns_init_producer(world->broker->txns, &caller, TIMEOUT_MS, NULL_BYTES, &self),
            KAFKA_NONE);
}

START_TEST(the_last_epoch_leads_to_a_new_producer_id)
{
    begin_with(world_new(NULL), true);
    use_up_epochs();
    const struct producer_identity first = self;
    ck_assert_int_eq(init_as(ID, first), KAFKA_NONE);
    const struct producer_identity second = self;
    ck_assert(second.id != first.id && second.epoch == 0);
    ck_assert_int_eq(init_as(ID, first), KAFKA_NONE);
    ck_assert(self.id == second.id && self.epoch == 0);

    use_up_epochs();
    const struct producer_identity last = self;
    write_record(0);
    for (int attempt = 0; attempt < 2; attempt++) {
        self = last;
        ck_assert_int_eq(end(true), KAFKA_NONE);
        ck_assert(self.id == last.id + 1 && self.epoch == 0);
    }
    ck_assert_int_eq(producers_find(partition_at(0)->producers, last.id)->epoch, INT16_MAX);
    ck_assert_int_eq(write_record(0), 2);
}
END_TEST

START_TEST(a_timeout_counts_from_the_first_write_and_through_restarts)
{
    begin_with(world_new("memory=false", "transaction.version=1", NULL), false);
    world_advance_ms(world, 5000);
    write_record(0);
    world_advance_ms(world, TIMEOUT_MS - 1);
    write_everywhere();
    world_restart(world);
    connect_to_broker();
    ck_assert_str_eq(state(), "Ongoing");

    world_advance_ms(world, 1);
    assert_log(0, 3, 3, 1);
    ck_assert_int_eq(stable_offset_of_group(), -1);
    ck_assert_int_eq(end(true), KAFKA_PRODUCER_FENCED);
    ck_assert_int_eq(init_as(ID, self), KAFKA_PRODUCER_FENCED);
    ck_assert_str_eq(world->broker->env.findings->by_key->type->name, "abandoned_transaction");
}
END_TEST

START_TEST(an_unused_id_expires_and_makes_room)
{
    begin_with(
        world_new("max.transactional.ids=1", "log.retention.check.interval.ms=86400000", NULL),
        true);
    write_record(0);
    end(true);
    world_advance_ms(world, 7 * DAY_MS - 1);
    connect_to_broker();
    ck_assert_int_eq(init_as(BYTES("other"), NO_PRODUCER_IDENTITY), KAFKA_POLICY_VIOLATION);
    ck_assert_ptr_nonnull(strstr(world->log.data, "max.transactional.ids=1"));
    world_advance_ms(world, 1);
    ck_assert_int_eq(add(0), KAFKA_INVALID_PRODUCER_ID_MAPPING);
    ck_assert_int_eq(init_as(BYTES("other"), NO_PRODUCER_IDENTITY), KAFKA_NONE);
}
END_TEST

/* The transaction's coordinator also leads the partition. */
static struct node *begin_with_a_lagging_follower(void)
{
    world = world_new("nodes=3", NULL);
    is_version_2 = true;
    struct cluster *cluster = world->broker->cluster;
    const int32_t leader = cluster_find_coordinator(cluster, TRANSACTION_COORDINATOR, ID);
    const int32_t replicas[] = {leader, leader % 3 + 1};
    ck_assert(cluster_create_topic(cluster, TOPIC, &(struct placement){1, 2, replicas},
                                   (struct topic_record_override_array){0}));
    client = world_connect(world, leader, "payer");
    ck_assert_int_eq(init_as(ID, NO_PRODUCER_IDENTITY), KAFKA_NONE);
    write_record(0);
    struct node *follower = &cluster->nodes[replicas[1] - 1];
    node_lag(follower);
    return follower;
}

START_TEST(a_marker_that_a_node_crash_took_is_written_again)
{
    struct node *follower = begin_with_a_lagging_follower();
    ck_assert_int_eq(end(true), KAFKA_NONE);
    ck_assert_str_eq(state(), "PrepareCommit");
    ck_assert_int_eq(add(0), KAFKA_CONCURRENT_TRANSACTIONS);

    struct cluster *cluster = world->broker->cluster;
    struct election election = {cluster, &world->arena};
    ck_assert(node_crash(&cluster->nodes[partition_at(0)->leader - 1], &election));
    ck_assert_int_eq(partition_at(0)->leader, follower->id);
    ck_assert_int_eq(partition_at(0)->log_end_offset, 1);
    world_settle(world);
    world_advance_ms(world, 100);
    assert_log(0, 2, 2, 0);
    ck_assert_str_eq(state(), "CompleteCommit");
}
END_TEST

START_TEST(a_transaction_continues_on_a_new_coordinator)
{
    struct node *follower = begin_with_a_lagging_follower();
    node_catch_up(follower);
    struct cluster *cluster = world->broker->cluster;
    struct node *old = &cluster->nodes[partition_at(0)->leader - 1];
    ck_assert(node_stop(old, &(struct election){cluster, &world->arena}));
    ck_assert(node_start(old, &(struct election){cluster, &world->arena}));

    client = world_connect(world, old->id, "payer");
    ck_assert_int_eq(end(true), KAFKA_NOT_COORDINATOR);
    client =
        world_connect(world, cluster_coordinator(cluster, TRANSACTION_COORDINATOR, ID), "payer");
    ck_assert_int_eq(end(true), KAFKA_NONE);
    assert_log(0, 2, 2, 0);
    ck_assert_int_gt(producers_next(partition_at(0)->producers, NULL)->coordinator_epoch, 0);
}
END_TEST

static enum kafka_error try_record(int32_t index)
{
    send_record(index);
    sequences[index]--;
    return receive_acknowledgement()->error_code;
}

static const struct describe_transactions_response_transaction *describe(void)
{
    const struct describe_transactions_request request = {{&ID, 1}};
    return CALL(client, describe_transactions, 0, &request)->transaction_states.items;
}

START_TEST(nothing_new_starts_until_the_markers_are_copied)
{
    struct node *follower = begin_with_a_lagging_follower();
    ck_assert_int_eq(end(true), KAFKA_NONE);
    assert_bytes(describe()->topics.items->topic, "payments");
    ck_assert_int_eq(try_record(0), KAFKA_CONCURRENT_TRANSACTIONS);
    ck_assert_int_eq(end(false), KAFKA_CONCURRENT_TRANSACTIONS);
    ck_assert_int_eq(init_as(ID, NO_PRODUCER_IDENTITY), KAFKA_CONCURRENT_TRANSACTIONS);
    is_version_2 = false;
    ck_assert_int_eq(try_record(0), KAFKA_NOT_ENOUGH_REPLICAS);

    node_catch_up(follower);
    world_settle(world);
    assert_bytes(describe()->transaction_state, "CompleteCommit");
    ck_assert_int_eq(describe()->topics.count, 0);
}
END_TEST

START_TEST(a_full_disk_leaves_a_transaction_as_it_was)
{
    begin_with(world_new("memory=false", NULL), true);
    write_record(0);
    journal_fill_after(0);
    ck_assert_int_eq(try_record(1), KAFKA_NOT_ENOUGH_REPLICAS);
    ck_assert_int_eq(end(true), KAFKA_COORDINATOR_NOT_AVAILABLE);
    world_advance_ms(world, TIMEOUT_MS);
    ck_assert_str_eq(state(), "Ongoing");

    journal_make_room();
    world_advance_ms(world, TIMEOUT_MS);
    ck_assert_str_eq(state(), "CompleteAbort");
    assert_log(0, 2, 2, 1);
}
END_TEST

START_TEST(a_full_disk_gives_no_producer_id)
{
    world = world_new("memory=false", NULL);
    connect_to_broker();
    journal_fill_after(0);
    ck_assert_int_eq(init_as(NULL_BYTES, NO_PRODUCER_IDENTITY), KAFKA_COORDINATOR_LOAD_IN_PROGRESS);
    journal_make_room();
    ck_assert_int_eq(init_as(NULL_BYTES, NO_PRODUCER_IDENTITY), KAFKA_NONE);
}
END_TEST

START_TEST(open_transactions_span_at_most_max_producers)
{
    begin_with(world_new("max.producers=1", NULL), true);
    ck_assert_int_eq(add(0), KAFKA_NONE);
    ck_assert_int_eq(try_record(1), KAFKA_POLICY_VIOLATION);
    ck_assert_int_eq(end(false), KAFKA_NONE);
    ck_assert_str_eq(state(), "CompleteAbort");
}
END_TEST

START_TEST(without_verification_nothing_needs_adding)
{
    begin_with(world_new("transaction.partition.verification.enable=false", NULL), false);
    const struct txn_caller caller = {ID, self, NO_NODE};
    ck_assert_int_eq(txns_enlist(world->broker->txns, &caller, partition_at(0), false), KAFKA_NONE);
    ck_assert_int_eq(try_record(0), KAFKA_NONE);
    ck_assert_str_eq(state(), "Empty");
}
END_TEST

START_TEST(a_write_is_retried_while_the_coordinator_loads)
{
    begin_with(world_new("coordinator.load.ms=1000", NULL), true);
    struct cluster *cluster = world->broker->cluster;
    ck_assert_ptr_nonnull(cluster_require_internal_topic(cluster, TRANSACTION_COORDINATOR));
    struct election election = {cluster, &world->arena};
    election_add(&election, cluster_coordinator_partition(cluster, TRANSACTION_COORDINATOR, ID), 1,
                 AS_IT_STANDS);
    ck_assert(election_hold(&election));
    ck_assert_int_eq(try_record(0), KAFKA_NOT_ENOUGH_REPLICAS);
    world_advance_ms(world, 1000);
    write_record(0);
}
END_TEST

START_TEST(a_marker_is_written_again_though_the_first_record_was_deleted)
{
    struct node *follower = begin_with_a_lagging_follower();
    node_catch_up(follower);
    write_record(0);
    node_lag(follower);
    ck_assert_int_eq(partition_delete_before(partition_at(0), 1), 0);
    ck_assert_int_eq(end(true), KAFKA_NONE);

    struct cluster *cluster = world->broker->cluster;
    ck_assert(node_crash(&cluster->nodes[partition_at(0)->leader - 1],
                         &(struct election){cluster, &world->arena}));
    world_settle(world);
    world_advance_ms(world, 100);
    assert_log(0, 3, 3, 0);
}
END_TEST

START_TEST(a_topic_deleted_before_its_marker_ends_the_wait)
{
    begin_with(world_new("memory=false", NULL), true);
    write_record(0);
    world_hold_syncs(world, true);
    send_end(true);
    ck_assert(topic_delete(partition_at(0)->topic));
    world_hold_syncs(world, false);
    ck_assert_int_eq(receive_end(), KAFKA_NONE);
    ck_assert_str_eq(state(), "CompleteCommit");
}
END_TEST

START_TEST(too_few_replicas_of_its_log_stop_an_id_from_changing)
{
    world =
        world_new("nodes=2", "min.insync.replicas=2", "transactional.id.expiration.ms=1000", NULL);
    is_version_2 = true;
    struct cluster *cluster = world->broker->cluster;
    const int32_t leader = cluster_find_coordinator(cluster, TRANSACTION_COORDINATOR, ID);
    ck_assert(cluster_create_topic(cluster, TOPIC, &(struct placement){1, 1, &leader},
                                   (struct topic_record_override_array){0}));
    client = world_connect(world, leader, "payer");
    ck_assert_int_eq(init_as(ID, NO_PRODUCER_IDENTITY), KAFKA_NONE);
    ck_assert(node_stop(&cluster->nodes[2 - leader], &(struct election){cluster, &world->arena}));

    ck_assert_int_eq(add(0), KAFKA_COORDINATOR_NOT_AVAILABLE);
    world_advance_ms(world, 2000);
    ck_assert_str_eq(state(), "Empty");
}
END_TEST

START_TEST(a_skip_does_not_hide_the_outcome_from_a_retry)
{
    for (int version_2 = 0; version_2 < 2; version_2++) {
        if (version_2)
            world_free(world);
        begin_with(world_new(NULL), version_2);
        write_record(0);
        struct producer_identity before = self;
        ck_assert_int_eq(end(true), KAFKA_NONE);
        world_skip(world, 8 * DAY_MS, false);
        ck_assert_ptr_null(txns_find(world->broker->txns, ID));
        self = before;
        ck_assert_int_eq(end(false), KAFKA_INVALID_PRODUCER_ID_MAPPING);
        ck_assert_int_eq(end(true), KAFKA_NONE);
        ck_assert_int_eq(add(0), KAFKA_INVALID_PRODUCER_ID_MAPPING);
        world_advance_ms(world, 300000);
        self = before;
        ck_assert_int_eq(end(true), KAFKA_INVALID_PRODUCER_ID_MAPPING);
    }
}
END_TEST

RUN_TESTS(NULL, tear_down, nothing_new_starts_until_the_markers_are_copied,
          a_full_disk_leaves_a_transaction_as_it_was, a_full_disk_gives_no_producer_id,
          open_transactions_span_at_most_max_producers, without_verification_nothing_needs_adding,
          a_write_is_retried_while_the_coordinator_loads,
          an_open_transaction_continues_after_a_crash,
          a_decision_gets_the_markers_that_a_crash_took,
          recovery_does_not_end_the_next_transaction_with_an_old_marker,
          a_batch_that_outlived_its_addition_stays_in_the_transaction,
          such_a_batch_stays_in_while_the_last_markers_are_written_again,
          a_transaction_that_the_journal_lost_is_aborted,
          a_commit_follows_its_records_and_markers_follow_the_commit, no_producer_id_is_given_twice,
          the_last_epoch_leads_to_a_new_producer_id,
          a_timeout_counts_from_the_first_write_and_through_restarts,
          an_unused_id_expires_and_makes_room, a_marker_that_a_node_crash_took_is_written_again,
          a_transaction_continues_on_a_new_coordinator,
          a_marker_is_written_again_though_the_first_record_was_deleted,
          a_topic_deleted_before_its_marker_ends_the_wait,
          too_few_replicas_of_its_log_stop_an_id_from_changing,
          a_skip_does_not_hide_the_outcome_from_a_retry)
