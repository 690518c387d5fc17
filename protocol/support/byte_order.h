/* Big-endian integers at any alignment. */
#pragma once

#include <stdint.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "only little-endian hosts are supported");

#define DEFINE_BIG_ENDIAN(bits)                                                                    \
    static inline int##bits##_t load_be##bits(const void *from)                                    \
    {                                                                                              \
        uint##bits##_t raw;                                                                        \
        memcpy(&raw, from, sizeof raw);                                                            \
        return (int##bits##_t)__builtin_bswap##bits(raw);                                          \
    }                                                                                              \
    static inline void store_be##bits(void *to, int##bits##_t value)                               \
    {                                                                                              \
        uint##bits##_t raw = __builtin_bswap##bits((uint##bits##_t)value);                         \
        memcpy(to, &raw, sizeof raw);                                                              \
    }

/* load_be16, store_be16, and so on. */
DEFINE_BIG_ENDIAN(16)
DEFINE_BIG_ENDIAN(32)
DEFINE_BIG_ENDIAN(64)
