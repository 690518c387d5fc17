#include "protocol/support/map.h"

#include <sys/random.h>
#include <unistd.h>

#include "protocol/support/byte_order.h"

/* Written once, before main(). */
static uint64_t seed[2];

__attribute__((constructor)) static void choose_seed(void)
{
    if (getentropy(seed, sizeof seed) != 0)
        abort();
}

static uint64_t fold_product(uint64_t a, uint64_t b)
{
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

unsigned map_hash(const void *key, size_t size)
{
    const char *next = key;
    uint64_t state = seed[0] + size;
    uint64_t words[2] = {0, 0};

    for (; size >= sizeof words; size -= sizeof words, next += sizeof words) {
        memcpy(words, next, sizeof words);
        state = fold_product(words[0] ^ seed[1], words[1] ^ state);
    }
    /* Two reads that may overlap cover the rest. */
    if (size >= 8) {
        memcpy(&words[0], next, 8);
        memcpy(&words[1], next + size - 8, 8);
    } else if (size >= 4) {
        words[0] = (uint32_t)load_be32(next);
        words[1] = (uint32_t)load_be32(next + size - 4);
    } else {
        for (size_t i = 0; i < size; i++)
            words[0] = words[0] << 8 | (uint8_t)next[i];
    }
    state = fold_product(words[0] ^ seed[1], words[1] ^ state);
    return (unsigned)fold_product(state, 0x9E3779B97F4A7C15U);
}
