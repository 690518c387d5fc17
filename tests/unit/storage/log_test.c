#include <errno.h>

#include "tests/unit/support/log_rig.h"
#include "tests/unit/support/suite.h"

static struct log_rig rig;
static struct model_disk *const model = &rig.rig.model;

static void start(void)
{
    ck_assert_msg(log_rig_start(&rig), "%s", rig.rig.problem.text);
}

static void restart(enum ending ending)
{
    log_rig_stop(&rig, ending);
    model->bytes_read = 0;
    start();
}

static void append(int count, size_t body_size)
{
    for (int i = 0; i < count; i++) {
        ck_assert_int_eq(log_rig_append(&rig, rig.log, 1, body_size, rig.last_tag), 0);
        log_rig_settle(&rig);
    }
}

static struct extent *read_from(struct log *log, int64_t offset, size_t max_bytes)
{
    struct log_read read = {offset, INT64_MAX, max_bytes, true};

    ck_assert_int_eq(log_read(log, &read), 0);
    ck_assert_ptr_nonnull(read.extent);
    return read.extent;
}

/* Releases the extent. */
static int64_t first_tag(struct extent *extent)
{
    char header[BATCH_HEADER_SIZE];

    ck_assert_int_eq(extent->read(extent, 0, header, sizeof header), 0);
    extent->release(extent);
    return batch_header_load(header).producer_id;
}

static struct buffer *file(const char *suffix)
{
    return model_disk_file(model, model_disk_find(model, suffix));
}

static void set_up(void)
{
    log_rig_init(&rig, 1);
    start();
}

static void tear_down(void)
{
    log_rig_free(&rig);
}

START_TEST(an_empty_log_costs_no_file)
{
    restart(END_CLEANLY);
    ck_assert_ptr_null(model_disk_find(model, "/logs"));
    append(1, 10);
    ck_assert_str_eq(model_disk_find(model, ".log"),
                     RIG_PATH "/logs/abcd0000000000000000000000000000/0-0.log");
}
END_TEST

START_TEST(a_batch_is_durable_only_once_it_and_the_journal_are_synced)
{
    log_rig_append(&rig, rig.log, 3, 10, 0);
    log_rig_flush(&rig);
    while (job_queue_step(&rig.rig.jobs, LANE_LOG_SYNC))
        ;
    ck_assert(!logs_flush(rig.logs));
    ck_assert_int_eq(log_durable_offset(rig.log), 0);
    while (job_queue_step(&rig.rig.jobs, LANE_JOURNAL_SYNC))
        ;
    ck_assert(logs_flush(rig.logs));
    ck_assert_int_eq(log_durable_offset(rig.log), 3);
}
END_TEST

START_TEST(a_start_reads_only_what_follows_the_checkpoint)
{
    rig.options.checkpoint_bytes = 1000000;
    restart(END_CLEANLY);
    append(105, 100000);
    restart(END_BY_KILL);
    ck_assert_int_eq(log_end_offset(rig.log), 105);
    ck_assert_int_eq(log_last_checkpoint(rig.log).offset, 100);
    ck_assert_int_lt(model->bytes_read, 1500000);

    restart(END_CLEANLY);
    ck_assert_int_eq(log_last_checkpoint(rig.log).offset, 105);
    ck_assert_int_lt(model->bytes_read, 10000);
}
END_TEST

START_TEST(a_reader_at_the_tail_needs_no_index)
{
    append(50, 40000);
    first_tag(read_from(rig.log, 49, 1 << 20));
    append(1, 40000);
    model->bytes_read = 0;
    struct extent *extent = read_from(rig.log, 50, 1 << 20);
    ck_assert_int_eq(model->bytes_read, 0);
    ck_assert_ptr_null(extent->data);
    ck_assert_int_eq(first_tag(extent), 51);
}
END_TEST

START_TEST(a_torn_tail_is_set_aside)
{
    append(3, 100);
    log_rig_stop(&rig, END_BY_KILL);
    file(".log")->size -= 50;
    start();
    ck_assert_int_eq(log_end_offset(rig.log), 2);
    ck_assert_ptr_nonnull(model_disk_find(model, ".log.torn-1"));
    assert_contains(rig.rig.warnings.data, "torn tail");
}
END_TEST

START_TEST(damage_below_the_mark_stops_the_start)
{
    append(3, 100);
    log_rig_stop(&rig, END_BY_KILL);
    size_t size = file(".log")->size;
    file(".log")->data[161 + 100] ^= 1;
    ck_assert(!log_rig_start(&rig));
    assert_contains(rig.rig.problem.text, "0-0.log is damaged at position 161");
    ck_assert_uint_eq(file(".log")->size, size);
}
END_TEST

START_TEST(a_missing_segment_stops_the_start)
{
    append(1, 100);
    log_rig_stop(&rig, END_CLEANLY);
    model->disk.remove(&model->disk, model_disk_find(model, ".log"));
    ck_assert(!log_rig_start(&rig));
    assert_contains(rig.rig.problem.text, "0-0.log is damaged at position 0");
}
END_TEST

START_TEST(a_damaged_or_missing_index_never_gives_a_wrong_answer)
{
    append(40, 10000);
    log_rig_stop(&rig, END_CLEANLY);
    size_t size = file(".index")->size;
    for (size_t at = 7; at < size; at += 50)
        file(".index")->data[at] ^= 1;
    start();
    for (int offset = 39; offset >= 0; offset--)
        ck_assert_int_eq(first_tag(read_from(rig.log, offset, 1)), offset + 1);

    log_rig_stop(&rig, END_CLEANLY);
    model->disk.remove(&model->disk, model_disk_find(model, ".index"));
    start();
    ck_assert_uint_eq(file(".index")->size, size);
    ck_assert_int_eq(first_tag(read_from(rig.log, 33, 1)), 34);
}
END_TEST

START_TEST(an_extent_outlives_every_change_to_its_log)
{
    for (int in_memory = 0; in_memory < 2; in_memory++) {
        rig.in_memory = in_memory;
        restart(END_CLEANLY);
        append(2, 50000);
        int64_t tag = rig.last_tag;
        struct extent *extent = read_from(rig.log, 1, 1 << 20);
        append(30, 50000);
        ck_assert_int_eq(log_truncate(rig.log, 1), 0);
        append(1, 50000);
        log_delete(rig.log);
        log_rig_settle(&rig);
        ck_assert_int_eq(model_disk_count(model, ".log"), 0);
        logs_free(rig.logs);
        rig.logs = NULL;
        ck_assert_int_eq(first_tag(extent), tag);
    }
}
END_TEST

START_TEST(descriptors_stay_few_with_an_extent_on_every_log)
{
    enum {
        LOG_COUNT = 600
    };
    static struct extent *extents[LOG_COUNT];

    for (int i = 0; i < LOG_COUNT; i++) {
        struct log *log = log_open(rig.logs, RIG_TOPIC, i + 1, &rig);
        ck_assert_int_eq(log_rig_append(&rig, log, 1, 33000, 0), 0);
        extents[i] = read_from(log, 0, 1 << 20);
    }
    ck_assert_int_le(model->open_count, 400);
    for (int i = 0; i < LOG_COUNT; i++)
        ck_assert_int_eq(first_tag(extents[i]), i + 1);
    log_rig_stop(&rig, END_BY_KILL);
}
END_TEST

START_TEST(logs_that_nobody_opens_are_deleted)
{
    log_rig_append(&rig, log_open(rig.logs, (struct uuid){{9}}, 0, &rig), 1, 10, 0);
    append(1, 10);
    restart(END_CLEANLY);
    log_rig_settle(&rig);
    ck_assert_int_eq(model_disk_count(model, ".log"), 1);
    ck_assert_ptr_null(model_disk_find(model, "/09000000000000000000000000000000"));
}
END_TEST

START_TEST(the_memory_limit_refuses_until_records_go)
{
    rig.in_memory = true;
    rig.options.memory_limit = 10000;
    restart(END_CLEANLY);
    append(9, 1000);
    ck_assert_int_eq(log_rig_append(&rig, rig.log, 1, 1000, 0), -ENOMEM);
    ck_assert_int_eq(log_end_offset(rig.log), 9);
    ck_assert_int_eq(log_delete_before(rig.log, 9, NULL_BYTES), 0);
    append(9, 1000);
}
END_TEST

START_TEST(a_rewrite_merges_segments_and_keeps_offsets)
{
    rig.segment_bytes = 200;
    append(9, 100);
    rig.segment_bytes = 10000;
    ck_assert(log_rig_rewrite(&rig));
    log_rig_settle(&rig);
    ck_assert_int_eq(rig.rewrite_result, 0);
    ck_assert_int_eq(model_disk_count(model, ".log"), 2);

    restart(END_BY_POWER_CUT);
    ck_assert_int_eq(log_last_checkpoint(rig.log).offset, 9);
    ck_assert_int_eq(log_size_bytes(rig.log), 7 * 161);
    ck_assert_int_eq(first_tag(read_from(rig.log, 2, 1)), 4);
}
END_TEST

START_TEST(a_rewrite_gives_way_to_a_deletion)
{
    rig.segment_bytes = 200;
    append(3, 100);
    ck_assert(log_rig_rewrite(&rig));
    log_delete(rig.log);
    log_rig_settle(&rig);
    ck_assert_int_eq(rig.rewrite_result, -ECANCELED);
    ck_assert_int_eq(model_disk_count(model, ".log"), 0);
}
END_TEST

START_TEST(a_start_makes_up_for_a_lost_reserve)
{
    append(3, 100);
    log_rig_stop(&rig, END_CLEANLY);
    file(".reserve")->size = 0;
    start();
    model->is_full = true;
    ck_assert_int_eq(log_delete_before(rig.log, 2, NULL_BYTES), 0);
}
END_TEST

RUN_TESTS(set_up, tear_down, an_empty_log_costs_no_file,
          a_batch_is_durable_only_once_it_and_the_journal_are_synced,
          a_start_reads_only_what_follows_the_checkpoint, a_reader_at_the_tail_needs_no_index,
          a_torn_tail_is_set_aside, damage_below_the_mark_stops_the_start,
          a_missing_segment_stops_the_start, a_damaged_or_missing_index_never_gives_a_wrong_answer,
          an_extent_outlives_every_change_to_its_log,
          descriptors_stay_few_with_an_extent_on_every_log, logs_that_nobody_opens_are_deleted,
          the_memory_limit_refuses_until_records_go, a_rewrite_merges_segments_and_keeps_offsets,
          a_rewrite_gives_way_to_a_deletion, a_start_makes_up_for_a_lost_reserve)
