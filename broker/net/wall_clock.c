#include "broker/net/wall_clock.h"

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
    wall->loop_ms = uv_now(wall->loop);
    clock_set(&wall->clock, wall->origin_ms + (int64_t)wall->loop_ms, date_ms());
}
