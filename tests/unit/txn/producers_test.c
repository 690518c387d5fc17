#include "broker/cluster/producers_snapshot.h"

#include "tests/unit/support/suite.h"

static struct producer_quota quota;
static struct producers producers;
static int64_t log_end;
static int64_t now_ms;

static void set_up(void)
{
    quota = (struct producer_quota){.limit = 100};
    producers = (struct producers){.quota = &quota};
    log_end = now_ms = 0;
}

static void tear_down(void)
{
    producers_clear(&producers);
    ck_assert_uint_eq(quota.used, 0);
}

static struct batch_header two_records(int64_t id, int16_t epoch, int32_t sequence)
{
    return (struct batch_header){.base_offset = log_end,
                                 .last_offset_delta = 1,
                                 .producer_id = id,
                                 .producer_epoch = epoch,
                                 .base_sequence = sequence};
}

/* The batch's offset, or minus its error. */
static int64_t offer(struct batch_header header)
{
    struct producer_verdict verdict = producers_check(&producers, &header);
    if (verdict.error != KAFKA_NONE)
        return -verdict.error;
    if (verdict.duplicate != NULL)
        return verdict.duplicate->base_offset;
    producers_apply(&producers, &(struct batch){header}, now_ms);
    log_end += 2;
    return header.base_offset;
}

static int64_t produce(int64_t id, int16_t epoch, int32_t sequence)
{
    return offer(two_records(id, epoch, sequence));
}

static int64_t produce_in_txn(int64_t id, int32_t sequence)
{
    struct batch_header header = two_records(id, 0, sequence);
    header.attributes = BATCH_TRANSACTIONAL;
    return offer(header);
}

static void end(int64_t id, bool committed)
{
    char body[MARKER_BODY_SIZE];
    struct batch batch = marker_build(&(struct marker){id, 0, 4, committed}, 0, body);
    batch.header.base_offset = log_end++;
    producers_apply(&producers, &batch, now_ms);
}

static int64_t stable_at(int64_t high_watermark)
{
    producers_settle(&producers, high_watermark);
    return producers_stable_offset(&producers, high_watermark);
}

START_TEST(the_last_five_batches_get_their_first_offsets)
{
    for (int i = 0; i < 6; i++)
        ck_assert_int_eq(produce(1, 0, 2 * i), 2 * i);
    for (int i = 1; i < 6; i++)
        ck_assert_int_eq(produce(1, 0, 2 * i), 2 * i);
    ck_assert_int_eq(produce(1, 0, 0), -KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
    ck_assert_int_eq(produce(1, 0, 13), -KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
    ck_assert_int_eq(log_end, 12);
}
END_TEST

START_TEST(a_new_epoch_starts_at_zero_and_fences_the_old)
{
    ck_assert_int_eq(produce(1, 0, 40), 0);
    ck_assert_int_eq(produce(1, 1, 42), -KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
    ck_assert_int_eq(produce(1, 1, 0), 2);
    ck_assert_int_eq(produce(1, 0, 40), -KAFKA_INVALID_PRODUCER_EPOCH);
}
END_TEST

START_TEST(sequences_wrap)
{
    ck_assert_int_eq(produce(1, 0, INT32_MAX - 1), 0);
    ck_assert_int_eq(produce(1, 0, 0), 2);
    ck_assert_int_eq(produce(2, 0, INT32_MAX), 4);
    ck_assert_int_eq(produce(2, 0, 1), 6);
}
END_TEST

START_TEST(a_batch_cannot_overtake_one_that_the_coordinator_refused)
{
    struct batch_header first = two_records(1, 0, 10);
    struct batch_header second = two_records(1, 0, 12);
    producers_begin_verification(&producers, &first, false, now_ms);
    producers_begin_verification(&producers, &second, false, now_ms);
    ck_assert_ptr_null(producers_next(&producers, NULL));
    ck_assert_int_eq(produce_in_txn(1, 12), -KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
    ck_assert_int_eq(produce_in_txn(1, 10), 0);
    ck_assert_int_eq(produce_in_txn(1, 12), 2);
}
END_TEST

START_TEST(a_transaction_is_unstable_until_the_watermark_passes_its_marker)
{
    produce(9, 0, 0);
    produce_in_txn(1, 0);
    produce_in_txn(2, 0);
    ck_assert_int_eq(stable_at(6), 2);
    ck_assert_int_eq(produce(1, 0, 2), -KAFKA_INVALID_TXN_STATE);
    end(2, true);
    end(1, false);
    produce_in_txn(2, 2);
    ck_assert_int_eq(stable_at(7), 2);
    ck_assert_int_eq(stable_at(10), 8);
    end(2, true);
    ck_assert_int_eq(stable_at(10), 8);
    ck_assert_int_eq(stable_at(11), 11);
    ck_assert_uint_eq(producers.aborted.count, 1);
}
END_TEST

START_TEST(stale_markers_are_refused)
{
    produce_in_txn(1, 0);
    end(1, true);
    produce_in_txn(1, 2);
    ck_assert_int_eq(producers_check_marker(&producers, &(struct marker){1, 0, 4}, false), 0);
    ck_assert_int_eq(producers_check_marker(&producers, &(struct marker){1, 0, 4}, true),
                     KAFKA_INVALID_PRODUCER_EPOCH);
    ck_assert_int_eq(producers_check_marker(&producers, &(struct marker){1, 1, 3}, true),
                     KAFKA_TRANSACTION_COORDINATOR_FENCED);
}
END_TEST

START_TEST(expiry_spares_the_active_and_the_open_and_makes_room)
{
    quota.limit = 3;
    produce(1, 0, 0);
    produce(2, 0, 0);
    produce_in_txn(3, 0);
    now_ms = 10;
    produce(1, 0, 2);
    ck_assert_int_eq(produce(4, 0, 0), -KAFKA_POLICY_VIOLATION);
    producers_expire(&producers, 5);
    ck_assert(producers_find(&producers, 1) && producers_find(&producers, 3));
    ck_assert_ptr_null(producers_find(&producers, 2));
    ck_assert_int_eq(produce(4, 0, 0), 8);
}
END_TEST

START_TEST(a_snapshot_restores_everything_or_nothing)
{
    produce(1, 3, 0);
    produce_in_txn(2, 0);
    produce_in_txn(3, 0);
    end(2, false);
    struct buffer snapshot = {0};
    producers_save(&producers, &snapshot);
    producers_clear(&producers);
    ck_assert(
        !producers_load(&producers, (struct bytes){snapshot.data, snapshot.size - 5}, INT64_MAX));
    ck_assert_uint_eq(quota.used, 0);

    ck_assert(producers_load(&producers, buffer_bytes(&snapshot), INT64_MAX));
    buffer_free(&snapshot);
    ck_assert_int_eq(produce(1, 3, 0), 0);
    ck_assert_int_eq(stable_at(6), 2);
    ck_assert_int_eq(stable_at(7), 4);
    ck_assert_int_eq(aborted_next(&producers.aborted, NULL, 0, 7)->first_offset, 2);
}
END_TEST

static void assert_lookup_matches_scan(const struct aborted_index *index, int64_t from, int64_t to)
{
    const struct aborted_txn *found = aborted_next(index, NULL, from, to);
    for (const struct aborted_txn *txn = index->txns; txn < index->txns + index->count; txn++) {
        if (txn->marker_offset < from || txn->first_offset >= to)
            continue;
        if (found != txn)
            ck_abort_msg("missed the transaction that ends at %d", (int)txn->marker_offset);
        found = aborted_next(index, found, from, to);
    }
    ck_assert_ptr_null(found);
}

START_TEST(aborted_lookups_match_a_scan)
{
    struct aborted_index *index = &producers.aborted;
    for (int64_t i = 1; i <= 300; i++) {
        int64_t length = i % 41 == 0 ? 3 * i : 1 + i * 7 % 11;
        aborted_add(index, (struct aborted_txn){i, MAX(4 * i - length, 0), 4 * i});
        assert_lookup_matches_scan(index, 2 * i, 2 * i + 9);
    }
    for (int64_t from = 0; from < 1200; from += 3) {
        aborted_drop_before(index, from);
        ck_assert_int_le(index->txns[0].marker_offset, from + 4);
        ck_assert_int_ge(aborted_next(index, NULL, 0, INT64_MAX)->marker_offset, from);
        assert_lookup_matches_scan(index, from, from + 1 + from % 50);
    }
    ck_assert_uint_le(index->capacity, 8);
}
END_TEST

RUN_TESTS(set_up, tear_down, the_last_five_batches_get_their_first_offsets,
          a_new_epoch_starts_at_zero_and_fences_the_old, sequences_wrap,
          a_batch_cannot_overtake_one_that_the_coordinator_refused,
          a_transaction_is_unstable_until_the_watermark_passes_its_marker,
          stale_markers_are_refused, expiry_spares_the_active_and_the_open_and_makes_room,
          a_snapshot_restores_everything_or_nothing, aborted_lookups_match_a_scan)
