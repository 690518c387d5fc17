/* Time as the state machines see it, and timers. Whoever drives the broker hands the time in. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum timeline {
    /* Ages state: sessions, transactions, offset expiry. A skip moves it forward. */
    STATE_TIME,
    /* Waits that a client sits through, such as a long poll. A skip leaves it alone. */
    REAL_TIME,
    TIMELINE_COUNT,
};

/* Embed it, set `fire`, zero the rest, and stop it before freeing it. */
struct timer {
    void (*fire)(struct timer *timer);
    int64_t due_ms; /* On its timeline. Read only. */
    uint32_t slot;  /* 0 when stopped. */
    uint8_t timeline;
    bool is_deadline; /* It is the timer of a struct deadline. */
};

/* A timer that was pushed later keeps its old place until that time comes. Slot 0 is unused. */
struct timer_slot {
    int64_t key_ms;
    uint64_t order; /* Timers that are due together fire in the order they were placed. */
    struct timer *timer;
};

struct timer_heap {
    struct timer_slot *slots;
    uint32_t count;
    uint32_t capacity;
};

/* A zeroed clock is ready for clock_set(). All times count from the Unix epoch. */
struct clock {
    /* State time: real_ms + skipped_ms. Store this in what must age, in the journal too, and
     * subtract skipped_ms from it before a client sees it. */
    int64_t now_ms;
    int64_t real_ms; /* Never goes back. */
    int64_t wall_ms; /* The machine's date: stamps and validates records. */
    int64_t skipped_ms;
    int64_t retention_skipped_ms; /* How much older than wall_ms says records count as. */
    int64_t skip_left_ms;         /* Of the skip in progress; 0 outside one. */
    /* The last stretch of real time in which the process did not run, if the driver noticed one. */
    int64_t paused_from_ms, paused_until_ms;
    uint64_t timers_started;
    struct timer_heap heaps[TIMELINE_COUNT];
};

/* Starts the timer, or moves it. Pushing a running timer later costs one store. */
void timer_start(struct clock *clock, struct timer *timer, enum timeline timeline,
                 int64_t delay_ms);
void timer_stop(struct clock *clock, struct timer *timer);

static inline bool timer_is_running(const struct timer *timer)
{
    return timer->slot != 0;
}

/* Fires no timer. */
void clock_set(struct clock *clock, int64_t real_ms, int64_t wall_ms);
void clock_fire_due(struct clock *clock);
/* At most the time until the next timer is due, or -1 if none runs. */
int64_t clock_next_delay_ms(const struct clock *clock);

/* Both fire each timer that falls due, in order, with the clock at that timer's own time. */
void clock_advance(struct clock *clock, int64_t ms);
void clock_skip(struct clock *clock, int64_t ms);

void clock_free(struct clock *clock);
