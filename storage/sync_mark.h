/* How far a file was known to be synced when the mark was written. Recovery takes a bad record
 * below a mark for damage, and one above every mark for a torn tail. */
#pragma once

#include "protocol/records/crc32c.h"
#include "protocol/support/byte_order.h"

constexpr int SYNC_MARK_SIZE = 12;

/* A checksum that holds only at one position, so that a copy of the bytes elsewhere fails it. */
static inline int32_t checksum_at(int64_t position, const char *data, size_t size)
{
    return (int32_t)crc32c((uint32_t)position, data, size);
}

static inline void sync_mark_store(char *to, int64_t position, int64_t synced)
{
    store_be64(to, synced);
    store_be32(to + 8, checksum_at(position, to, 8));
}

/* -1 if the bytes are not a mark. */
static inline int64_t sync_mark_load(const char *from, int64_t position)
{
    return load_be32(from + 8) == checksum_at(position, from, 8) ? load_be64(from) : -1;
}
