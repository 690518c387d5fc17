#include "broker/base/clock.h"

#include <stdlib.h>

#include "protocol/support/memory.h"

static bool comes_before(const struct timer_slot *a, const struct timer_slot *b)
{
    return a->key_ms != b->key_ms ? a->key_ms < b->key_ms : a->order < b->order;
}

static void put(struct timer_heap *heap, uint32_t index, struct timer_slot slot)
{
    heap->slots[index] = slot;
    slot.timer->slot = index;
}

/* Fills the hole at `index` with `slot`, wherever in the heap that belongs. */
static void settle(struct timer_heap *heap, uint32_t index, struct timer_slot slot)
{
    for (; index > 1 && comes_before(&slot, &heap->slots[index / 2]); index /= 2)
        put(heap, index, heap->slots[index / 2]);
    for (uint32_t child; (child = index * 2) <= heap->count; index = child) {
        if (child < heap->count && comes_before(&heap->slots[child + 1], &heap->slots[child]))
            child++;
        if (!comes_before(&heap->slots[child], &slot))
            break;
        put(heap, index, heap->slots[child]);
    }
    put(heap, index, slot);
}

static void place(struct clock *clock, struct timer *timer)
{
    struct timer_heap *heap = &clock->heaps[timer->timeline];

    if (!timer_is_running(timer)) {
        if (++heap->count >= heap->capacity) {
            heap->capacity = MAX(heap->capacity * 2, 16);
            heap->slots = xrealloc(heap->slots, heap->capacity * sizeof *heap->slots);
        }
        timer->slot = heap->count;
    }
    settle(heap, timer->slot, (struct timer_slot){timer->due_ms, clock->timers_started++, timer});
}

static int64_t time_on(const struct clock *clock, enum timeline timeline)
{
    return timeline == STATE_TIME ? clock->now_ms : clock->real_ms;
}

void timer_start(struct clock *clock, struct timer *timer, enum timeline timeline, int64_t delay_ms)
{
    int64_t now_ms = time_on(clock, timeline);
    int64_t due_ms = now_ms + MIN(MAX(delay_ms, 0), INT64_MAX - now_ms);

    if (timer->timeline != timeline)
        timer_stop(clock, timer);
    bool only_later = timer_is_running(timer) && due_ms >= timer->due_ms;
    timer->due_ms = due_ms;
    timer->timeline = (uint8_t)timeline;
    if (!only_later)
        place(clock, timer);
}

void timer_stop(struct clock *clock, struct timer *timer)
{
    struct timer_heap *heap = &clock->heaps[timer->timeline];

    if (!timer_is_running(timer))
        return;
    struct timer_slot last = heap->slots[heap->count--];
    if (last.timer != timer)
        settle(heap, timer->slot, last);
    timer->slot = 0;
}

static int64_t delay_on(const struct clock *clock, enum timeline timeline)
{
    const struct timer_heap *heap = &clock->heaps[timeline];
    return heap->count > 0 ? MAX(heap->slots[1].key_ms - time_on(clock, timeline), 0) : INT64_MAX;
}

static void fire_due_on(struct clock *clock, enum timeline timeline)
{
    while (delay_on(clock, timeline) == 0) {
        struct timer_slot first = clock->heaps[timeline].slots[1];
        if (first.timer->due_ms > first.key_ms) {
            place(clock, first.timer);
            continue;
        }
        timer_stop(clock, first.timer);
        first.timer->fire(first.timer);
    }
}

void clock_set(struct clock *clock, int64_t real_ms, int64_t wall_ms)
{
    clock->real_ms = real_ms;
    clock->now_ms = real_ms + clock->skipped_ms;
    clock->wall_ms = wall_ms;
}

void clock_fire_due(struct clock *clock)
{
    fire_due_on(clock, STATE_TIME);
    fire_due_on(clock, REAL_TIME);
}

int64_t clock_next_delay_ms(const struct clock *clock)
{
    int64_t delay_ms = MIN(delay_on(clock, STATE_TIME), delay_on(clock, REAL_TIME));
    return delay_ms == INT64_MAX ? -1 : delay_ms;
}

void clock_advance(struct clock *clock, int64_t ms)
{
    do {
        int64_t next_ms = clock_next_delay_ms(clock);
        int64_t step_ms = next_ms < 0 ? ms : MIN(next_ms, ms);
        clock_set(clock, clock->real_ms + step_ms, clock->wall_ms + step_ms);
        clock_fire_due(clock);
        ms -= step_ms;
    } while (ms > 0);
}

void clock_skip(struct clock *clock, int64_t ms)
{
    clock->skip_left_ms = ms;
    do {
        int64_t step_ms = MIN(delay_on(clock, STATE_TIME), clock->skip_left_ms);
        clock->skipped_ms += step_ms;
        clock->now_ms += step_ms;
        clock->skip_left_ms -= step_ms;
        fire_due_on(clock, STATE_TIME);
    } while (clock->skip_left_ms > 0);
}

void clock_free(struct clock *clock)
{
    for (int timeline = 0; timeline < TIMELINE_COUNT; timeline++) {
        free(clock->heaps[timeline].slots);
        clock->heaps[timeline] = (struct timer_heap){0};
    }
}
