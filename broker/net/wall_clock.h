/* Feeds the machine's time to the broker's clock. */
#pragma once

#include <uv.h>

#include "broker/base/clock.h"

struct wall_clock {
    struct clock clock;
    uv_loop_t *loop;
    uint64_t loop_ms;  /* When the clock was last set. */
    int64_t origin_ms; /* The date at which the loop's time would have been 0. */
    bool is_ticking;   /* The loop has been asked to wake within a second. */
};

void wall_clock_init(struct wall_clock *wall, uv_loop_t *loop);
void wall_clock_read(struct wall_clock *wall);
/* How long the loop may sleep, or -1 for ever. */
int64_t wall_clock_next_delay_ms(struct wall_clock *wall);

/* Call it before handing the broker any event. */
static inline void wall_clock_update(struct wall_clock *wall)
{
    if (uv_now(wall->loop) != wall->loop_ms)
        wall_clock_read(wall);
}
