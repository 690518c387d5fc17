#include "broker/base/deadline.h"

#include "protocol/support/memory.h"

constexpr int64_t RETRY_MS = 1000;

void deadline_start(struct clock *clock, struct deadline *deadline, struct peer *const *client,
                    int64_t delay_ms)
{
    deadline->client = client;
    deadline->timer.is_deadline = true;
    if (clock->skip_left_ms > 0 && peer_is_present(*client))
        delay_ms += clock->skip_left_ms;
    timer_start(clock, &deadline->timer, STATE_TIME, delay_ms);
}

void deadline_retry_later(struct clock *clock, struct deadline *deadline)
{
    timer_start(clock, &deadline->timer, STATE_TIME, RETRY_MS + clock->skip_left_ms);
}

void shared_deadline_start(struct clock *clock, struct shared_deadline *deadline, int64_t delay_ms)
{
    deadline->skipped_ms = clock->skipped_ms;
    timer_start(clock, &deadline->timer, STATE_TIME, delay_ms);
}

static int64_t skipped_since(const struct clock *clock, const struct shared_deadline *deadline)
{
    return clock->skipped_ms + clock->skip_left_ms - deadline->skipped_ms;
}

int64_t shared_deadline_extra_ms(const struct clock *clock, const struct shared_deadline *deadline,
                                 const struct peer *client)
{
    return peer_is_present(client) ? skipped_since(clock, deadline) : 0;
}

void shared_deadline_extend(struct clock *clock, struct shared_deadline *deadline)
{
    int64_t extra_ms = skipped_since(clock, deadline);

    deadline->skipped_ms += extra_ms;
    timer_start(clock, &deadline->timer, STATE_TIME, extra_ms);
}

void deadlines_skip(struct clock *clock, int64_t ms)
{
    const struct timer_heap *heap = &clock->heaps[STATE_TIME];

    /* Pushing a timer later leaves the heap's order alone. */
    for (uint32_t slot = 1; slot <= heap->count; slot++) {
        struct timer *timer = heap->slots[slot].timer;
        if (timer->is_deadline &&
            peer_is_present(*CONTAINER_OF(timer, struct deadline, timer)->client))
            timer_start(clock, timer, STATE_TIME, MAX(timer->due_ms - clock->now_ms, 1) + ms);
    }
    clock_skip(clock, ms);
}
