/* The Castagnoli checksum that guards each record batch. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Start with 0, or pass an earlier result to continue it. Safe on any thread. */
uint32_t crc32c(uint32_t crc, const void *data, size_t size);

/* The same sum without the CPU's instruction. crc32c() falls back on it. */
uint32_t crc32c_by_table(uint32_t crc, const void *data, size_t size);
