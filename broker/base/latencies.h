/* A histogram of durations. A zeroed one is empty. */
#pragma once

#include <stdint.h>

constexpr int LATENCY_BUCKET_COUNT = 12;

struct latencies {
    uint64_t total_us;
    /* Bucket i counts those up to latency_bucket_limit_us(i); the last has no limit. */
    uint64_t buckets[LATENCY_BUCKET_COUNT];
};

static inline int64_t latency_bucket_limit_us(int bucket)
{
    return (int64_t)16 << (2 * bucket);
}

static inline void latencies_add(struct latencies *latencies, int64_t us, uint64_t times)
{
    int bucket = 0;

    while (bucket < LATENCY_BUCKET_COUNT - 1 && us > latency_bucket_limit_us(bucket))
        bucket++;
    latencies->total_us += (uint64_t)us * times;
    latencies->buckets[bucket] += times;
}
