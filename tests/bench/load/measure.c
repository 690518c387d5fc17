#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "tests/bench/load/load.h"

static int64_t read_ns(clockid_t clock)
{
    struct timespec time = {0};

    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

int64_t now_ns(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

struct span span_begin(const struct load *load)
{
    clockid_t server_clock;
    bool has_clock = load->server != 0 && clock_getcpuclockid(load->server, &server_clock) == 0;

    return (struct span){now_ns(), has_clock ? read_ns(server_clock) : 0};
}

struct span span_end(const struct load *load, struct span begun)
{
    struct span now = span_begin(load);
    return (struct span){now.wall_ns - begun.wall_ns, now.cpu_ns - begun.cpu_ns};
}

double resident_mb(pid_t process)
{
    char line[128];
    double kib = 0;

    snprintf(line, sizeof line, "/proc/%d/smaps_rollup", process);
    FILE *file = fopen(line, "r");
    while (file != NULL && fgets(line, sizeof line, file) != NULL)
        if (strncmp(line, "Rss:", 4) == 0)
            kib = strtod(line + 4, NULL);
    if (file != NULL)
        fclose(file);
    return kib * 1024 / 1e6;
}

static int compare_samples(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

double percentile_ms(struct buffer *samples, double fraction)
{
    size_t count = samples->size / sizeof(int64_t);

    if (count == 0)
        fail("nothing was measured");
    qsort(samples->data, count, sizeof(int64_t), compare_samples);
    return (double)((const int64_t *)samples->data)[(size_t)((double)(count - 1) * fraction)] / 1e6;
}
