/* Random use of a log, with faults and crashes, compared with a plain list of batches. */
#include <stdlib.h>

#include "tests/unit/support/log_rig.h"
#include "tests/unit/support/suite.h"

static struct log_rig rig;
static int seed;
/* What must survive the next crash. */
static int64_t promised_offset;

#define check(condition)                                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("seed %d: %s (%s)", seed, #condition, rig.rig.problem.text);              \
    } while (0)

static int64_t below(int64_t bound)
{
    return (int64_t)rig_below(&rig.rig, (uint64_t)bound);
}

static int64_t some_offset(void)
{
    int64_t start = log_start_offset(rig.log);

    return start + below(log_end_offset(rig.log) - start + 1);
}

static size_t first_reaching(const struct buffer *batches, int64_t offset)
{
    size_t index = 0;

    while (index < expected_count(batches) && expected_at(batches, index)->end_offset <= offset)
        index++;
    return index;
}

static bool is_same(const struct expected_batch *expected, const struct batch *batch)
{
    struct expected_batch found = expected_of(batch);

    return memcmp(expected, &found, sizeof found) == 0;
}

static bool is_at_segment_start(int64_t offset, int64_t next_offset)
{
    for (size_t i = 0; i < log_segment_count(rig.log); i++) {
        int64_t base = log_segment(rig.log, i).base_offset;
        if (offset <= base && base <= next_offset)
            return true;
    }
    return false;
}

static void check_read(void)
{
    struct log_read read = {some_offset(), some_offset() + below(20), below(60000), below(2)};
    size_t index = first_reaching(&rig.expected, read.offset), count = 0;
    int error = log_read(rig.log, &read);
    struct batch batch;

    if (rig_has_died(&rig.rig) && read.extent == NULL)
        return;
    check(error == 0);
    size_t size = read.extent != NULL ? read.extent->size : 0;
    char *copy = xmalloc(size + 1);
    if (read.extent != NULL) {
        check(read.extent->read(read.extent, 0, copy, size) == 0);
        read.extent->release(read.extent);
    }
    struct bytes stream = {copy, size};
    for (; batch_next(&stream, &batch); count++) {
        check(batch_is_intact(&batch) && is_same(expected_at(&rig.expected, index++), &batch));
        check(batch_last_offset(&batch.header) < MIN(read.end_offset, read.next_offset));
    }
    check(stream.size == 0 && (size <= read.max_bytes || (count == 1 && read.at_least_one)));
    free(copy);

    /* The next batch must have had a reason to stay out. */
    if (index == expected_count(&rig.expected))
        return;
    const struct expected_batch *next = expected_at(&rig.expected, index);
    check(count == 0 || next->base_offset >= read.next_offset);
    if (next->end_offset > read.end_offset)
        return;
    check(read.more);
    check((size + next->size > read.max_bytes && (count > 0 || !read.at_least_one)) ||
          (count > 0 && is_at_segment_start(next[-1].end_offset, next->base_offset)));
}

static bool collect(void *context, const struct batch *batch)
{
    struct expected_batch found = expected_of(batch);

    buffer_append(context, &found, sizeof found);
    return true;
}

static void check_scan_by_time(void)
{
    struct buffer found = {0};
    int64_t timestamp = below(rig.last_tag + 30);
    size_t count = 0;
    int error = log_scan_from_time(rig.log, timestamp, collect, &found);

    check(error == 0 || rig_has_died(&rig.rig));
    for (size_t i = first_reaching(&rig.expected, log_start_offset(rig.log));
         error == 0 && i < expected_count(&rig.expected); i++) {
        if (expected_at(&rig.expected, i)->timestamp >= timestamp)
            check(count < expected_count(&found) &&
                  expected_at(&found, count++)->tag == expected_at(&rig.expected, i)->tag);
    }
    check(error != 0 || count == expected_count(&found));
    buffer_free(&found);
}

static void truncate_somewhere(void)
{
    if (log_truncate(rig.log, some_offset()) != 0)
        return;
    rig.expected.size =
        first_reaching(&rig.expected, log_end_offset(rig.log)) * sizeof(struct expected_batch);
    promised_offset = MIN(promised_offset, log_end_offset(rig.log));
}

static void act(void)
{
    int64_t chance = below(100);

    if (chance < 35)
        log_rig_append(&rig, rig.log, 1 + (int32_t)below(4),
                       below(3) == 0 ? below(9000) : below(90), rig.last_tag + below(20));
    else if (chance < 55)
        check_read();
    else if (chance < 58)
        check_scan_by_time();
    else if (chance < 59)
        truncate_somewhere();
    else if (chance < 60)
        (void)log_delete_before(rig.log, MIN(some_offset(), log_durable_offset(rig.log)),
                                NULL_BYTES);
    else if (chance < 62)
        log_roll(rig.log);
    else if (chance < 65)
        log_rig_rewrite(&rig);
    else
        log_rig_flush(&rig);
}

static void check_recovery(int64_t start_offset)
{
    struct log_checkpoint checkpoint = log_last_checkpoint(rig.log);
    struct buffer found = {0};

    check(log_scan(rig.log, 0, collect, &found) == 0);
    check(log_end_offset(rig.log) >= promised_offset);
    check(log_durable_offset(rig.log) == log_end_offset(rig.log));
    check(checkpoint.offset <= log_end_offset(rig.log));
    check(checkpoint.offset == 0 || load_be64(checkpoint.state.data) == checkpoint.offset);
    for (size_t i = first_reaching(&rig.expected, start_offset);
         i < first_reaching(&rig.expected, promised_offset); i++) {
        const struct expected_batch *batch = expected_at(&rig.expected, i);
        size_t at = first_reaching(&found, batch->base_offset);
        check(at < expected_count(&found) && expected_at(&found, at)->tag == batch->tag);
    }
    buffer_free(&rig.expected);
    rig.expected = found;
}

static void live_one_life(void)
{
    enum ending ending = below(3);

    promised_offset = 0;
    for (int64_t left = below(400); left > 0 && !rig_has_died(&rig.rig); left--) {
        promised_offset = log_durable_offset(rig.log);
        rig_disturb(&rig.rig);
        act();
        job_queue_step(&rig.rig.jobs, below(LANE_COUNT));
    }
    if (rig.in_memory)
        return;
    int64_t start_offset = log_start_offset(rig.log);
    if (ending == END_BY_POWER_CUT && !rig.rig.options.fsync)
        promised_offset = 0;
    log_rig_stop(&rig, ending);
    check(log_rig_start(&rig));
    check_recovery(MAX(start_offset, log_start_offset(rig.log)));
}

START_TEST(a_log_behaves_as_a_list_through_faults_and_crashes)
{
    const char *seeds = getenv("MUSTER_SEEDS");

    for (seed = 0; seed < (seeds != NULL ? strtol(seeds, NULL, 10) : 200); seed++) {
        log_rig_init(&rig, (uint64_t)seed);
        rig.in_memory = seed % 5 == 0;
        rig.rig.options.fsync = seed % 3 != 0;
        rig.rig.options.compaction_bytes = 4000;
        rig.options.checkpoint_bytes = 1 + below(100000);
        rig.segment_bytes = below(2) == 0 ? 1 + below(5000) : 100000;
        check(log_rig_start(&rig));
        for (int life = 0; life < 6; life++)
            live_one_life();
        log_rig_free(&rig);
    }
}
END_TEST

RUN_TESTS(NULL, NULL, a_log_behaves_as_a_list_through_faults_and_crashes)
