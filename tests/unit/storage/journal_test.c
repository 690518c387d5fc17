#include <errno.h>

#include "protocol/support/byte_order.h"
#include "tests/unit/support/rig.h"
#include "tests/unit/support/suite.h"

enum {
    KEY_COUNT = 8,
    ABSENT = -1,
    MOST_CHANGES = 400
};

/* Each key is a byte, and each value a number followed by padding. */
struct values {
    int32_t of[KEY_COUNT];
};

static struct rig rig;
static struct journal *journal;
static struct values recovered;
static struct buffer replayed_keys;

static bool take_entry(void *context, const struct journal_entry *entry, struct problem *problem)
{
    recovered.of[entry->key.data[0] - 'a'] =
        bytes_is_null(entry->value) ? ABSENT : load_be32(entry->value.data);
    buffer_append(&replayed_keys, entry->key.data, 1);
    return true;
}

static bool replay(void)
{
    memset(&recovered, ABSENT, sizeof recovered);
    replayed_keys.size = 0;
    journal = data_dir_journal(rig.dir);
    return journal_replay(journal, take_entry, NULL, &rig.problem);
}

static void start(void)
{
    ck_assert_msg(rig_open(&rig) && replay(), "%s", rig.problem.text);
}

static void stop(enum ending ending)
{
    rig_begin_ending(&rig, ending);
    rig_finish_ending(&rig, ending);
}

static void assert_refused(const char *reason)
{
    ck_assert(!rig_open(&rig) || !replay());
    assert_contains(rig.problem.text, reason);
    stop(END_CLEANLY);
}

/* Sets `count` neighbouring keys at once. */
static int put(int key, int32_t value, size_t count, size_t padding)
{
    static char bytes[1 << 16];
    struct journal_entry entries[KEY_COUNT];

    store_be32(bytes, value);
    for (size_t i = 0; i < count; i++)
        entries[i] = (struct journal_entry){
            1,
            {&"abcdefgh"[(key + i) % KEY_COUNT], 1},
            {value == ABSENT ? NULL : bytes, value == ABSENT ? 0 : 4 + padding}};
    return journal_append(journal, entries, count);
}

static void settle(void)
{
    for (journal_flush(journal); !job_queue_is_idle(&rig.jobs); journal_flush(journal))
        rig.jobs.executor.drain(&rig.jobs.executor);
}

static void commit(int key, int32_t value)
{
    ck_assert_int_eq(put(key, value, 1, 0), 0);
    settle();
}

static struct buffer *file(void)
{
    return model_disk_file(&rig.model, RIG_JOURNAL);
}

static void set_up(void)
{
    rig_init(&rig, 1);
    start();
}

static void tear_down(void)
{
    stop(END_CLEANLY);
    rig_free(&rig);
    buffer_free(&replayed_keys);
}

START_TEST(a_first_start_syncs_nothing)
{
    stop(END_CLEANLY);
    rig.options.path = "/new";
    rig.model.sync_count = 0;
    start();
    settle();
    ck_assert_int_eq(rig.model.sync_count, 0);
}
END_TEST

START_TEST(one_sync_covers_all_that_arrived_during_the_last)
{
    commit(0, 1);
    int syncs = rig.model.sync_count;
    for (int i = 0; i < 100; i++) {
        put(1, i, 1, 0);
        journal_flush(journal);
        ck_assert_uint_lt(journal_durable(journal), journal_end(journal));
    }
    settle();
    ck_assert_uint_eq(journal_durable(journal), journal_end(journal));
    ck_assert_int_eq(rig.model.sync_count - syncs, 2);
}
END_TEST

START_TEST(without_fsync_written_is_durable)
{
    stop(END_CLEANLY);
    rig.options.fsync = false;
    start();
    put(0, 7, 1, 0);
    journal_flush(journal);
    ck_assert_uint_eq(journal_durable(journal), journal_end(journal));
    ck_assert(job_queue_is_idle(&rig.jobs));
    stop(END_BY_KILL);
    start();
    ck_assert_int_eq(recovered.of[0], 7);
}
END_TEST

START_TEST(a_torn_tail_moves_to_a_side_file)
{
    commit(0, 1);
    size_t torn_at = journal_end(journal);
    commit(0, 2);
    size_t end = journal_end(journal);
    stop(END_BY_KILL);
    file()->data[end - 1] ^= 0x10;

    start();
    ck_assert_int_eq(recovered.of[0], 1);
    ck_assert_uint_eq(model_disk_file(&rig.model, RIG_JOURNAL ".torn-1")->size, end - torn_at);
    assert_contains(rig.warnings.data, "torn tail");
}
END_TEST

START_TEST(a_flip_anywhere_below_a_mark_stops_the_start)
{
    for (int ending = END_CLEANLY; ending <= END_BY_KILL; ending++) {
        commit(0, 1);
        size_t synced = journal_end(journal);
        commit(1, 2);
        stop(ending);
        /* Past the version and the mark, whose loss is no damage. */
        for (size_t at = 0; at < synced; at = at == 15 ? 32 : at + 1) {
            file()->data[at] ^= 1;
            struct bytes before = bytes_dup(buffer_bytes(file()));
            assert_refused(RIG_JOURNAL " is damaged at position");
            ck_assert(bytes_equal(before, buffer_bytes(file())));
            bytes_free(before);
            file()->data[at] ^= 1;
        }
        start();
    }
}
END_TEST

START_TEST(a_journal_cut_short_after_a_clean_stop_is_damaged)
{
    commit(0, 1);
    stop(END_CLEANLY);
    file()->size = 32;
    assert_refused("damaged at position 32");
}
END_TEST

START_TEST(a_newer_format_is_refused_by_name)
{
    stop(END_CLEANLY);
    store_be32(file()->data + 16, 2);
    assert_refused("has format version 2, and this muster reads up to version 1");
}
END_TEST

START_TEST(a_full_disk_refuses_and_recovers)
{
    int32_t accepted = 0;

    commit(0, 0);
    rig.model.is_full = true;
    while (put(0, accepted + 1, 1, 1000) == 0)
        accepted++;
    ck_assert_int_eq(put(0, 999, 1, 1000), -ENOSPC);
    settle();
    ck_assert_uint_eq(journal_durable(journal), journal_end(journal));
    /* Compaction needs no free space, so a journal that does not grow goes on for ever. */
    for (int32_t goal = accepted + 500; accepted < goal; accepted++) {
        if (put(0, accepted + 1, 1, 1000) == 0)
            continue;
        settle();
        ck_assert_int_eq(put(0, accepted + 1, 1, 1000), 0);
    }
    rig.model.is_full = false;
    commit(1, 5);
    assert_contains(rig.warnings.data, "No space left on device");
    assert_contains(rig.warnings.data, "succeed again");

    stop(END_BY_POWER_CUT);
    start();
    ck_assert_int_eq(recovered.of[0], accepted);
    ck_assert_int_eq(recovered.of[1], 5);
}
END_TEST

START_TEST(a_failed_sync_halts_with_nothing_more_durable)
{
    commit(0, 1);
    uint64_t durable = journal_durable(journal);
    rig.model.failing_syncs = 1;
    commit(0, 2);
    commit(0, 3);
    ck_assert(rig.jobs.has_halted);
    ck_assert_uint_eq(journal_durable(journal), durable);
}
END_TEST

START_TEST(compaction_keeps_the_latest_values_in_their_order)
{
    commit(2, 1);
    commit(3, 1);
    commit(0, 1);
    commit(3, ABSENT);
    for (int i = 0; file()->size < (1 << 20) || i == 0; i++) {
        put(1, i, 1, 60000);
        journal_flush(journal);
        while (job_queue_step(&rig.jobs, LANE_JOURNAL_SYNC))
            ;
    }
    for (int i = 0; i < 10; i++) {
        put(1, 99, 1, 60000);
        settle();
    }
    stop(END_CLEANLY);
    ck_assert_uint_lt(file()->size, 700000);
    start();
    ck_assert_mem_eq(replayed_keys.data, "cab", 3);
    ck_assert_int_eq(recovered.of[1], 99);
    ck_assert_int_eq(recovered.of[3], ABSENT);
}
END_TEST

START_TEST(a_journal_that_is_mostly_live_is_not_rewritten)
{
    stop(END_CLEANLY);
    rig.options.compaction_bytes = 1000;
    start();
    const struct buffer *original = file();
    for (int key = 0; key < KEY_COUNT; key++) {
        put(key, 1, 1, 1000);
        settle();
    }
    ck_assert_int_gt(rig.model.bytes_read, 5000);
    ck_assert_ptr_eq(file(), original);
}
END_TEST

START_TEST(emptying_forgets_all_and_positions_go_on)
{
    commit(0, 1);
    uint64_t end = journal_end(journal);
    ck_assert(data_dir_empty(rig.dir, &rig.problem) && replay());
    ck_assert_int_eq(recovered.of[0], ABSENT);
    ck_assert_uint_ge(journal_durable(journal), end);
    commit(1, 2);
    stop(END_BY_POWER_CUT);
    start();
    assert_bytes(buffer_bytes(&replayed_keys), "b");
}
END_TEST

/* The state after each append of one process, of which recovery must give one. */
struct history {
    struct values states[MOST_CHANGES + 1];
    uint64_t positions[MOST_CHANGES + 1];
    int count;
    int durable;
};

static void append_at_random(struct history *history)
{
    int key = (int)rig_below(&rig, KEY_COUNT);
    int32_t value = rig_below(&rig, 6) == 0 ? ABSENT : (int32_t)rig_below(&rig, INT32_MAX);
    size_t count = 1 + rig_below(&rig, 3);

    if (put(key, value, count, rig_below(&rig, 200)) != 0)
        return;
    struct values *state = &history->states[++history->count];
    *state = state[-1];
    for (size_t i = 0; i < count; i++)
        state->of[(key + i) % KEY_COUNT] = value;
    history->positions[history->count] = journal_end(journal);
}

static void live_one_life(uint64_t seed)
{
    static struct history history;
    enum ending ending = rig_below(&rig, 3);

    history = (struct history){.states = {recovered}};
    for (uint64_t left = rig_below(&rig, MOST_CHANGES); left > 0 && !rig_has_died(&rig); left--) {
        while (history.durable < history.count &&
               history.positions[history.durable + 1] <= journal_durable(journal))
            history.durable++;
        rig_disturb(&rig);
        if (rig_below(&rig, 2) == 0)
            append_at_random(&history);
        if (rig_below(&rig, 2) == 0)
            journal_flush(journal);
        job_queue_step(&rig.jobs, rig_below(&rig, LANE_COUNT));
    }
    stop(ending);
    start();

    int match = ending == END_BY_POWER_CUT && !rig.options.fsync ? 0 : history.durable;
    while (match <= history.count &&
           memcmp(&history.states[match], &recovered, sizeof recovered) != 0)
        match++;
    ck_assert_msg(match <= history.count, "seed %d lost a durable change", (int)seed);
}

START_TEST(any_crash_recovers_a_prefix_with_all_that_was_durable)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        tear_down();
        rig_init(&rig, seed);
        rig.options.compaction_bytes = 2000;
        rig.options.fsync = seed % 3 != 0;
        start();
        for (int life = 0; life < 8; life++)
            live_one_life(seed);
    }
}
END_TEST

RUN_TESTS(set_up, tear_down, a_first_start_syncs_nothing,
          one_sync_covers_all_that_arrived_during_the_last, without_fsync_written_is_durable,
          a_torn_tail_moves_to_a_side_file, a_flip_anywhere_below_a_mark_stops_the_start,
          a_journal_cut_short_after_a_clean_stop_is_damaged, a_newer_format_is_refused_by_name,
          a_full_disk_refuses_and_recovers, a_failed_sync_halts_with_nothing_more_durable,
          compaction_keeps_the_latest_values_in_their_order,
          a_journal_that_is_mostly_live_is_not_rewritten, emptying_forgets_all_and_positions_go_on,
          any_crash_recovers_a_prefix_with_all_that_was_durable)
