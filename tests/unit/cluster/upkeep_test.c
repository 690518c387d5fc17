/* Retention and compaction. */
#include <stdlib.h>

#include "broker/cluster/contents.h"
#include "broker/cluster/nodes.h"
#include "broker/cluster/unread.h"
#include "tests/unit/support/suite.h"
#include "tests/unit/support/topics.h"

enum {
    HOUR_MS = 3600000,
    DAY_MS = 24 * HOUR_MS
};

#define COMPACTED "cleanup.policy=compact min.cleanable.dirty.ratio=0 "

static struct world *world;

static void start(const char *setting, const char *overrides)
{
    world =
        world_new("memory=false", "transaction.partition.verification.enable=false", setting, NULL);
    world_add_topic(world, "t", 1, world->settings.nodes, overrides);
}

static void tear_down(void)
{
    world_free(world);
}

static struct partition *partition(void)
{
    return world_partition(world, "t", 0);
}

static void produce(const char *records)
{
    struct test_batch batch = {records, .acks_one = true};
    ck_assert_int_eq(world_produce(world, batch)->error_code, KAFKA_NONE);
}

static void produce_in_transaction(int64_t producer_id, int32_t sequence, const char *records)
{
    struct test_batch batch = {records, .is_transactional = true, .producer_id = producer_id,
                               .sequence = sequence};
    ck_assert_int_eq(world_produce(world, batch)->error_code, KAFKA_NONE);
}

static void end_transaction(int64_t producer_id, bool committed)
{
    struct write_waiter waiter = {0};
    struct marker marker = {.producer_id = producer_id, .committed = committed};
    ck_assert_int_eq(partition_append_marker(partition(), &marker, false, &waiter), KAFKA_NONE);
    write_waiter_cancel(&waiter);
    world_settle(world);
}

/* Any skip that ages records seals the last segment. */
static void compact(void)
{
    world_age_records(world, 1);
}

START_TEST(a_skip_ages_only_the_records_that_exist)
{
    start(NULL, "retention.ms=86400000");
    produce("a=1");
    world_age_records(world, 20 * HOUR_MS);
    produce("b=2");
    world_restart(world);
    world_age_records(world, 4 * HOUR_MS);
    ck_assert_str_eq(world_consume(world), "0:a=1 1:b=2");
    world_age_records(world, 1);
    ck_assert_str_eq(world_consume(world), "1:b=2");
    ck_assert_ptr_nonnull(strstr(world->log.data, "retention deleted offsets 0 to 0 of t-0"));

    world_age_records(world, 30LL * DAY_MS);
    produce("c=3");
    world_advance_ms(world, HOUR_MS);
    ck_assert_str_eq(world_consume(world), "2:c=3");
    world_advance_ms(world, DAY_MS);
    world_restart(world);
    ck_assert_int_eq(partition()->log_start_offset, 3);
}
END_TEST

START_TEST(retention_spares_what_consumers_cannot_see_yet)
{
    start("nodes=2", "retention.ms=1000 min.insync.replicas=2");
    node_lag(&world->broker->cluster->nodes[1]);
    produce("a=1");
    world_age_records(world, DAY_MS);
    ck_assert_int_eq(partition()->log_start_offset, 0);
    node_catch_up(&world->broker->cluster->nodes[1]);
    world_age_records(world, 1);
    ck_assert_int_eq(partition()->log_start_offset, 1);
}
END_TEST

START_TEST(a_tombstone_stays_for_delete_retention_ms)
{
    start(NULL, COMPACTED);
    produce("a=1 b=2");
    produce("a c=3");
    produce("c=4");
    world_age_records(world, 30LL * DAY_MS);
    ck_assert_str_eq(world_consume(world), "1:b=2 2:a 4:c=4");
    world_restart(world);
    world_age_records(world, DAY_MS - 1);
    ck_assert_str_eq(world_consume(world), "1:b=2 2:a 4:c=4");
    world_age_records(world, 1);
    ck_assert_str_eq(world_consume(world), "1:b=2 4:c=4");
}
END_TEST

START_TEST(compaction_keeps_to_both_lags)
{
    start(NULL, COMPACTED "min.compaction.lag.ms=60000 max.compaction.lag.ms=120000");
    produce("a=1 a=2");
    compact();
    world_advance_ms(world, 45000);
    ck_assert_str_eq(world_consume(world), "0:a=1 1:a=2");
    world_advance_ms(world, 30000);
    ck_assert_str_eq(world_consume(world), "1:a=2");

    produce("a=3");
    world_advance_ms(world, 105000);
    ck_assert_str_eq(world_consume(world), "1:a=2 2:a=3");
    world_advance_ms(world, 45000);
    ck_assert_str_eq(world_consume(world), "2:a=3");
}
END_TEST

START_TEST(compaction_waits_for_enough_new_bytes)
{
    start(NULL, "cleanup.policy=compact");
    produce("a=1 b=1 c=1");
    compact();
    produce("a=2");
    compact();
    ck_assert_str_eq(world_consume(world), "0:a=1 1:b=1 2:c=1 3:a=2");
    produce("b=2");
    compact();
    ck_assert_str_eq(world_consume(world), "2:c=1 3:a=2 4:b=2");
}
END_TEST

START_TEST(compaction_stops_at_an_open_transaction)
{
    start(NULL, COMPACTED);
    produce("a=1");
    compact();
    produce_in_transaction(7, 0, "a=2");
    compact();
    end_transaction(7, false);
    ck_assert_str_eq(world_consume(world), "0:a=1");
    compact();
    ck_assert_str_eq(world_consume(world), "0:a=1");
}
END_TEST

START_TEST(compaction_stops_at_the_lowest_replica)
{
    start("nodes=2", COMPACTED);
    produce("a=1");
    compact();
    node_lag(&world->broker->cluster->nodes[1]);
    produce("a=2");
    world_age_records(world, DAY_MS);
    ck_assert_str_eq(world_consume(world), "0:a=1 1:a=2");
    node_catch_up(&world->broker->cluster->nodes[1]);
    compact();
    ck_assert_str_eq(world_consume(world), "1:a=2");
}
END_TEST

START_TEST(markers_go_once_nothing_needs_them)
{
    start("producer.id.expiration.ms=1000", COMPACTED);
    for (int32_t i = 0; i < 20; i++) {
        produce_in_transaction(7, i, "a=1");
        end_transaction(7, i % 2 == 0);
    }
    produce("a=2");
    world_advance_ms(world, 1000);
    for (int i = 0; i < 3; i++) {
        produce("a=2");
        world_age_records(world, DAY_MS);
    }
    ck_assert_str_eq(world_consume(world), "43:a=2");
    ck_assert_int_lt(partition_size_bytes(partition()), 2 * BATCH_HEADER_SIZE);
    ck_assert_uint_eq(partition()->producers->aborted.count, 0);
}
END_TEST

/* Open transactions keep the later aborts out of each pass's reach. */
START_TEST(an_abort_whose_marker_is_gone_hides_no_later_commit)
{
    start(NULL, COMPACTED);
    produce_in_transaction(7, 0, "a=1");
    end_transaction(7, false);
    produce_in_transaction(7, 1, "b=1");
    end_transaction(7, true);
    for (int64_t holder = 8; holder <= 9; holder++) {
        log_roll(partition()->contents->log);
        produce_in_transaction(holder, 0, "c=1");
    }
    for (int32_t i = 0; i < 4; i++) {
        produce_in_transaction(10, i, "d=1");
        end_transaction(10, false);
    }
    compact();
    end_transaction(8, true);
    for (int pass = 0; pass < 2; pass++)
        world_age_records(world, DAY_MS);
    ck_assert_str_eq(world_consume(world), "2:b=1 4:c=1");
    world_restart(world);
    ck_assert_str_eq(world_consume(world), "2:b=1 4:c=1");
}
END_TEST

START_TEST(compaction_keeps_the_sequence_that_a_truncation_returns_to)
{
    start(NULL, COMPACTED);
    produce_in_transaction(7, 0, "a=1");
    end_transaction(7, false);
    produce("b=1");
    log_roll(partition()->contents->log);
    produce_in_transaction(7, 1, "a=2");
    compact();
    ck_assert_int_eq(partition_truncate(partition(), 3), 0);
    produce_in_transaction(7, 1, "a=2");
}
END_TEST

enum {
    KEYS = 6,
    PRODUCERS = 3,
    DELETED = -1
};

/* Each key's last committed offset and value, which no pass may change. */
struct model {
    int64_t offsets[KEYS];
    int values[KEYS];
    int32_t sequences[PRODUCERS];
    struct {
        int key, value;
        int64_t offset;
    } open[PRODUCERS][64];
    int open_counts[PRODUCERS];
};

static void commit_to_model(struct model *model, int key, int value, int64_t offset)
{
    if (offset < model->offsets[key])
        return;
    model->offsets[key] = offset;
    model->values[key] = value;
}

static void write_at_random(struct model *model, struct random *random, int value)
{
    int key = (int)random_below(random, KEYS), who = (int)random_below(random, PRODUCERS + 1);
    int64_t offset = partition()->log_end_offset;
    if (random_below(random, 4) == 0)
        value = DELETED;
    const char *record = value == DELETED ? arena_printf(&world->arena, "%d", key).data
                                          : arena_printf(&world->arena, "%d=%d", key, value).data;
    if (who == PRODUCERS) {
        produce(record);
        commit_to_model(model, key, value, offset);
        return;
    }
    produce_in_transaction(who + 1, model->sequences[who]++, record);
    int at = model->open_counts[who]++;
    model->open[who][at].key = key;
    model->open[who][at].value = value;
    model->open[who][at].offset = offset;
}

static void end_in_model(struct model *model, int who, bool committed)
{
    end_transaction(who + 1, committed);
    for (int i = 0; committed && i < model->open_counts[who]; i++)
        commit_to_model(model, model->open[who][i].key, model->open[who][i].value,
                        model->open[who][i].offset);
    model->open_counts[who] = 0;
}

static void check_against_model(const struct model *model)
{
    int seen[KEYS] = {DELETED, DELETED, DELETED, DELETED, DELETED, DELETED};
    const char *text = world_consume(world);
    for (char *at = strchr(text, ':'); at != NULL; at = strchr(at, ':')) {
        long key = strtol(at + 1, &at, 10);
        seen[key] = *at == '=' ? (int)strtol(at + 1, &at, 10) : DELETED;
    }
    for (int key = 0; key < KEYS; key++)
        ck_assert_msg(seen[key] == model->values[key], "key %d is not %d in: %s", key,
                      model->values[key], text);
}

/* The key buffer is so small that most passes end early. */
START_TEST(no_pass_changes_what_a_consumer_ends_up_with)
{
    start("log.cleaner.dedupe.buffer.size=300",
          COMPACTED "delete.retention.ms=1 internal.segment.bytes=1000");
    struct random random = {1};
    struct model model = {.values = {DELETED, DELETED, DELETED, DELETED, DELETED, DELETED}};
    for (int round = 0; round < 60; round++) {
        for (int step = 0; step < 12; step++) {
            uint64_t choice = random_below(&random, 8);
            if (choice == 0)
                compact();
            else if (choice <= 2)
                end_in_model(&model, (int)random_below(&random, PRODUCERS), choice == 1);
            else
                write_at_random(&model, &random, round * 100 + step);
        }
        for (int who = 0; who < PRODUCERS; who++)
            end_in_model(&model, who, random_below(&random, 2) == 0);
        compact();
        if (round % 10 == 9)
            world_restart(world);
        check_against_model(&model);
    }
    for (int pass = 0; pass < 30; pass++)
        compact();
    check_against_model(&model);
    ck_assert_int_lt(partition_size_bytes(partition()), 3000);
}
END_TEST

static void assert_unread(int64_t offset, int64_t uncommitted, int64_t committed)
{
    ck_assert_int_eq(partition_unread_records(partition(), offset, false), uncommitted);
    ck_assert_int_eq(partition_unread_records(partition(), offset, true), committed);
}

START_TEST(only_records_count_as_unread)
{
    start("producer.id.expiration.ms=1000", "cleanup.policy=compact,delete");
    assert_unread(0, 0, 0);
    produce("a=1 b=1");
    produce_in_transaction(7, 0, "c=1 d=1");
    produce_in_transaction(8, 0, "e=1");
    produce_in_transaction(7, 2, "f=1");
    end_transaction(8, true);
    end_transaction(7, false);
    for (int run = 0; run < 2; run++) {
        assert_unread(-1, 6, 3);
        assert_unread(3, 3, 1);
        assert_unread(5, 1, 0);
        assert_unread(6, 0, 0);
        assert_unread(99, 0, 0);
        world_advance_ms(world, HOUR_MS);
        world_restart(world);
    }
    produce("a=2 a=3");
    assert_unread(6, 2, 2);
    ck_assert_int_eq(partition_delete_before(partition(), 2), 0);
    assert_unread(0, 6, 3);
    compact();
    assert_unread(0, 2, 2);
}
END_TEST

START_TEST(a_skip_does_not_make_a_retry_look_new)
{
    start(NULL, "");
    const struct test_batch batch = {"a=1", .producer_id = 7};
    for (int i = 0; i < 3; i++) {
        ck_assert_int_eq(world_produce(world, batch)->base_offset, 0);
        world_skip(world, 2 * DAY_MS, false);
        if (i > 0)
            world_restart(world);
    }
    ck_assert_int_eq(world_produce(world, batch)->base_offset, 0);
    world_advance_ms(world, DAY_MS);
    ck_assert_int_eq(world_produce(world, batch)->base_offset, 1);
}
END_TEST

RUN_TESTS(NULL, tear_down, a_skip_ages_only_the_records_that_exist,
          retention_spares_what_consumers_cannot_see_yet, a_tombstone_stays_for_delete_retention_ms,
          compaction_keeps_to_both_lags, compaction_waits_for_enough_new_bytes,
          compaction_stops_at_an_open_transaction, compaction_stops_at_the_lowest_replica,
          markers_go_once_nothing_needs_them, an_abort_whose_marker_is_gone_hides_no_later_commit,
          compaction_keeps_the_sequence_that_a_truncation_returns_to,
          no_pass_changes_what_a_consumer_ends_up_with, only_records_count_as_unread,
          a_skip_does_not_make_a_retry_look_new)
