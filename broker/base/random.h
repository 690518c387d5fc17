/* Seeded randomness for ids and choices. Not for secrets. */
#pragma once

#include "protocol/uuid.h"

struct random {
    uint64_t state; /* Any seed will do. */
};

uint64_t random_next(struct random *random);
/* From 0 to bound - 1. */
uint64_t random_below(struct random *random, uint64_t bound);
/* A version 4 UUID whose Kafka spelling does not start with a dash. */
struct uuid random_uuid(struct random *random);
