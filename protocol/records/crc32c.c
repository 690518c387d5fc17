#include "protocol/records/crc32c.h"

#include <string.h>

/* The sum is linear, so a byte's entry is the entries of its bits added together. */
#define BIT(byte, bit, entry) (((byte) >> (bit) & 1) * entry##U)
#define ENTRY(n)                                                                                   \
    (BIT(n, 0, 0xf26b8303) ^ BIT(n, 1, 0xe13b70f7) ^ BIT(n, 2, 0xc79a971f) ^                       \
     BIT(n, 3, 0x8ad958cf) ^ BIT(n, 4, 0x105ec76f) ^ BIT(n, 5, 0x20bd8ede) ^                       \
     BIT(n, 6, 0x417b1dbc) ^ BIT(n, 7, 0x82f63b78))
#define ENTRIES_4(n) ENTRY(n), ENTRY(n + 1), ENTRY(n + 2), ENTRY(n + 3)
#define ENTRIES_16(n) ENTRIES_4(n), ENTRIES_4(n + 4), ENTRIES_4(n + 8), ENTRIES_4(n + 12)
#define ENTRIES_64(n) ENTRIES_16(n), ENTRIES_16(n + 16), ENTRIES_16(n + 32), ENTRIES_16(n + 48)

static const uint32_t table[256] = {ENTRIES_64(0), ENTRIES_64(64), ENTRIES_64(128),
                                    ENTRIES_64(192)};

uint32_t crc32c_by_table(uint32_t crc, const void *data, size_t size)
{
    const uint8_t *bytes = data;
    crc = ~crc;
    for (size_t i = 0; i < size; i++)
        crc = table[(crc ^ bytes[i]) & 0xff] ^ (crc >> 8);
    return ~crc;
}

#if defined(__x86_64__)
#include <cpuid.h>
#include <nmmintrin.h>
#include <stdatomic.h>

#define WITH_INSTRUCTION __attribute__((target("sse4.2,crc32")))
#define ADD_WORD _mm_crc32_u64
#define ADD_BYTE _mm_crc32_u8

/* A hypervisor traps CPUID, so ask once, and not before the first batch. */
static bool has_instruction(void)
{
    static atomic_uint remembered;
    unsigned features = atomic_load_explicit(&remembered, memory_order_relaxed);
    if (features == 0) {
        unsigned eax, ebx, edx;
        __cpuid(1, eax, ebx, features, edx);
        atomic_store_explicit(&remembered, features | 1, memory_order_relaxed);
    }
    return (features & bit_SSE4_2) != 0;
}

#elif defined(__aarch64__)

#ifdef __clang__
#define WITH_INSTRUCTION __attribute__((target("crc")))
#define ADD_WORD __builtin_arm_crc32cd
#define ADD_BYTE __builtin_arm_crc32cb
#else
#include <arm_acle.h>
#define WITH_INSTRUCTION __attribute__((target("+crc")))
#define ADD_WORD __crc32cd
#define ADD_BYTE __crc32cb
#endif

#ifdef __ARM_FEATURE_CRC32 /* As on every Mac. */
#define has_instruction() true
#else
#include <sys/auxv.h>
#define has_instruction() ((getauxval(AT_HWCAP) & HWCAP_CRC32) != 0)
#endif
#endif

#ifdef WITH_INSTRUCTION
#define INLINED WITH_INSTRUCTION __attribute__((always_inline)) static inline

/* A lane's factor is x^(8 * its size - 33), modulo the polynomial. */
constexpr int LONG_LANE = 1024;
constexpr int LONG_LANE_FACTOR = 0x170076fa;
constexpr int SHORT_LANE = 128;
constexpr int SHORT_LANE_FACTOR = 0x0d3b6092;

INLINED uint64_t add_word(uint64_t sum, const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return ADD_WORD(sum, word);
}

/* The sum as it would be after a lane of zeroes: a carry-less product, reduced. */
INLINED uint64_t skip_lane(uint64_t sum, uint32_t factor)
{
    uint64_t product = 0;
#pragma GCC unroll 32
    for (int bit = 0; bit < 32; bit++) {
        if (factor >> bit & 1)
            product ^= sum << bit;
    }
    return ADD_WORD(0, product);
}

/* The instruction takes three cycles but can start every cycle, so three sums run side by side. */
INLINED uint64_t add_three_lanes(uint64_t first, const char *at, size_t lane, uint32_t factor)
{
    uint64_t second = 0;
    uint64_t third = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < lane; i += 8) {
        first = add_word(first, at + i);
        second = add_word(second, at + lane + i);
        third = add_word(third, at + 2 * lane + i);
    }
    return skip_lane(skip_lane(first, factor) ^ second, factor) ^ third;
}

WITH_INSTRUCTION static uint32_t crc32c_by_instruction(uint32_t crc, const char *at, size_t size)
{
    uint64_t sum = ~crc;
    for (; size >= 3 * LONG_LANE; at += 3 * LONG_LANE, size -= 3 * LONG_LANE)
        sum = add_three_lanes(sum, at, LONG_LANE, LONG_LANE_FACTOR);
    for (; size >= 3 * SHORT_LANE; at += 3 * SHORT_LANE, size -= 3 * SHORT_LANE)
        sum = add_three_lanes(sum, at, SHORT_LANE, SHORT_LANE_FACTOR);
    for (; size >= 8; at += 8, size -= 8)
        sum = add_word(sum, at);
    for (; size > 0; at++, size--)
        sum = ADD_BYTE((uint32_t)sum, (uint8_t)*at);
    return ~(uint32_t)sum;
}
#endif

uint32_t crc32c(uint32_t crc, const void *data, size_t size)
{
#ifdef WITH_INSTRUCTION
    if (has_instruction())
        return crc32c_by_instruction(crc, data, size);
#endif
    return crc32c_by_table(crc, data, size);
}
