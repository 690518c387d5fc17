#include "broker/base/random.h"

/* SplitMix64. */
uint64_t random_next(struct random *random)
{
    uint64_t mixed = random->state += 0x9E3779B97F4A7C15U;

    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return mixed ^ mixed >> 31;
}

uint64_t random_below(struct random *random, uint64_t bound)
{
    return (uint64_t)((__uint128_t)random_next(random) * bound >> 64);
}

struct uuid random_uuid(struct random *random)
{
    enum {
        DASH_DIGIT = 62
    };
    struct uuid id;

    do {
        uint64_t halves[2];
        halves[0] = random_next(random);
        halves[1] = random_next(random);
        memcpy(id.bytes, halves, sizeof halves);
    } while (id.bytes[0] >> 2 == DASH_DIGIT);
    id.bytes[6] = (id.bytes[6] & 0x0F) | 0x40;
    id.bytes[8] = (id.bytes[8] & 0x3F) | 0x80;
    return id;
}
