/* Offsets by partition number, in one flat array: no allocation and no hashing per partition. */
#pragma once

#include "broker/group/offsets/records.msg.h"

struct stored_offset {
    int64_t offset;
    int64_t commit_ms;
    int64_t sequence;             /* Orders all commits. 0 marks a free slot. */
    struct offset_extras *extras; /* NULL if it has neither metadata nor its own expiry. */
    int32_t partition;
    int32_t leader_epoch;
};

/* A zeroed table is empty. */
struct offset_table {
    struct stored_offset *slots;
    uint32_t capacity; /* A power of two. */
    uint32_t count;
    int64_t metadata_bytes;
};

/* In no particular order. The body must not change the table. */
#define FOR_EACH_OFFSET(each, table)                                                               \
    for (const struct stored_offset *each = offset_table_next(table, NULL); each != NULL;          \
         each = offset_table_next(table, each))

const struct stored_offset *offset_table_next(const struct offset_table *table,
                                              const struct stored_offset *after);
/* NULL if there is none. */
const struct stored_offset *offset_table_find(const struct offset_table *table, int32_t partition);
/* A NULL record removes the offset. */
void offset_table_set(struct offset_table *table, int32_t partition,
                      const struct offset_record *record);
void offset_table_free(struct offset_table *table);

/* Its metadata is lent until the offset next changes. */
struct offset_record stored_offset_record(const struct stored_offset *stored);
