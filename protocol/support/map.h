/* uthash and utlist, set up for keys that clients choose. Include this in place of either. */
#pragma once

#include "protocol/support/bytes.h"
#include "protocol/support/memory.h"

/* Seeded per process. Maps iterate in insertion order, so the seed never shows in behaviour. */
unsigned map_hash(const void *key, size_t size);

#define HASH_FUNCTION(key, size, hash) ((hash) = map_hash(key, size))
#define uthash_malloc(size) xmalloc(size)
#include <uthash.h>
#include <utlist.h>

/* Most maps here are small, and each link of a chain costs a cache miss. */
#undef HASH_INITIAL_NUM_BUCKETS
#undef HASH_INITIAL_NUM_BUCKETS_LOG2
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_INITIAL_NUM_BUCKETS 4U
#define HASH_INITIAL_NUM_BUCKETS_LOG2 2U
#define HASH_BKT_CAPACITY_THRESH 6U

/* For maps keyed by a struct bytes that the item owns. */
#define MAP_FIND(handle, head, key, found)                                                         \
    HASH_FIND(handle, head, (key).data != NULL ? (key).data : "", (key).size, found)
#define MAP_ADD(handle, head, key, item)                                                           \
    HASH_ADD_KEYPTR(handle, head, (key).data != NULL ? (key).data : "", (key).size, item)
