/* One partition's aborted transactions, by which read_committed consumers filter its records. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct aborted_txn {
    int64_t producer_id;
    int64_t first_offset;
    int64_t marker_offset;
};

/* A zeroed index is empty. */
struct aborted_index {
    struct aborted_txn *txns; /* In the order of their markers. */
    size_t count;
    int64_t dropped_before; /* Those with an earlier marker only await their removal. */
    size_t capacity;        /* Zero or a power of two. */
    /* A binary tree over txns, with its root at 1: the least first offset under each node. */
    int64_t *least_first_offset;
};

void aborted_add(struct aborted_index *index, struct aborted_txn txn);

/* The next transaction with records or its marker among the offsets from `from` up to but not
 * including `to`. Start with NULL; NULL ends it. Each step takes logarithmic time. */
const struct aborted_txn *aborted_next(const struct aborted_index *index,
                                       const struct aborted_txn *previous, int64_t from,
                                       int64_t to);

/* Forgets those whose marker is below the offset. A consumer that is told of one whose marker has
 * been compacted away would skip all that its producer committed later. */
void aborted_drop_before(struct aborted_index *index, int64_t offset);
/* Leaves the index zeroed. */
void aborted_free(struct aborted_index *index);
