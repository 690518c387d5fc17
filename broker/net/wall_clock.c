#include "broker/net/wall_clock.h"

/* While state ages, the loop wakes this often, so that a longer gap means that it was paused. */
constexpr int64_t TICK_MS = 1000;

static int64_t date_ms(void)
{
    uv_timeval64_t now;

    uv_gettimeofday(&now);
    return now.tv_sec * 1000 + now.tv_usec / 1000;
}

void wall_clock_init(struct wall_clock *wall, uv_loop_t *loop)
{
    uv_update_time(loop);
    *wall = (struct wall_clock){.loop = loop, .origin_ms = date_ms() - (int64_t)uv_now(loop)};
    wall_clock_read(wall);
}

void wall_clock_read(struct wall_clock *wall)
{
    struct clock *clock = &wall->clock;
    int64_t before_ms = clock->real_ms;

    wall->loop_ms = uv_now(wall->loop);
    clock_set(clock, wall->origin_ms + (int64_t)wall->loop_ms, date_ms());
    if (wall->is_ticking && clock->real_ms - before_ms > 2 * TICK_MS) {
        clock->paused_from_ms = before_ms;
        clock->paused_until_ms = clock->real_ms;
    }
}

int64_t wall_clock_next_delay_ms(struct wall_clock *wall)
{
    int64_t delay_ms = clock_next_delay_ms(&wall->clock);

    wall->is_ticking = wall->clock.heaps[STATE_TIME].count > 0;
    return wall->is_ticking && delay_ms > TICK_MS ? TICK_MS : delay_ms;
}
