#include "broker/base/clock.h"
#include "broker/base/random.h"
#include "protocol/support/memory.h"
#include "tests/unit/support/suite.h"

struct alarm {
    struct timer timer;
    int64_t expected_ms; /* 0 while it should not fire. */
};

static struct clock clock_under_test;
static int fired_count;

static void on_alarm(struct timer *timer)
{
    struct alarm *alarm = CONTAINER_OF(timer, struct alarm, timer);

    ck_assert_int_eq(timer->timeline == STATE_TIME ? clock_under_test.now_ms
                                                   : clock_under_test.real_ms,
                     alarm->expected_ms);
    alarm->expected_ms = 0;
    fired_count++;
}

static void set(struct alarm *alarm, enum timeline timeline, int64_t delay_ms)
{
    alarm->timer.fire = on_alarm;
    alarm->expected_ms =
        (timeline == STATE_TIME ? clock_under_test.now_ms : clock_under_test.real_ms) + delay_ms;
    timer_start(&clock_under_test, &alarm->timer, timeline, delay_ms);
}

static void tear_down(void)
{
    clock_free(&clock_under_test);
}

START_TEST(timers_fire_at_their_own_time_however_they_were_moved)
{
    struct alarm alarms[200] = {0};
    struct random random = {1};

    for (int step = 0; step < 20000; step++) {
        struct alarm *alarm = &alarms[random_below(&random, COUNT_OF(alarms))];
        uint64_t choice = random_below(&random, 10);
        if (choice == 0) {
            clock_advance(&clock_under_test, (int64_t)random_below(&random, 50));
        } else if (choice == 1) {
            clock_skip(&clock_under_test, (int64_t)random_below(&random, 50));
        } else if (choice == 2) {
            timer_stop(&clock_under_test, &alarm->timer);
            alarm->expected_ms = 0;
        } else {
            set(alarm, choice % 2 ? STATE_TIME : REAL_TIME,
                1 + (int64_t)random_below(&random, 1000));
        }
    }
    clock_advance(&clock_under_test, 1000);
    for (size_t i = 0; i < COUNT_OF(alarms); i++)
        ck_assert_int_eq(alarms[i].expected_ms, 0);
    ck_assert_int_gt(fired_count, 1000);
    ck_assert_int_eq(clock_next_delay_ms(&clock_under_test), -1);
}
END_TEST

START_TEST(a_skip_moves_neither_the_date_nor_a_long_poll)
{
    struct alarm session = {0};
    struct alarm poll = {0};

    clock_set(&clock_under_test, 1000, 5000);
    set(&session, STATE_TIME, 45000);
    set(&poll, REAL_TIME, 500);
    clock_skip(&clock_under_test, 60000);
    ck_assert_int_eq(fired_count, 1);
    ck_assert_int_eq(clock_under_test.wall_ms, 5000);
    ck_assert_int_eq(clock_next_delay_ms(&clock_under_test), 500);
}
END_TEST

RUN_TESTS(NULL, tear_down, timers_fire_at_their_own_time_however_they_were_moved,
          a_skip_moves_neither_the_date_nor_a_long_poll)
