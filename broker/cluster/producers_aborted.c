#include "broker/cluster/producers_aborted.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/support/memory.h"

static void update_node(struct aborted_index *index, size_t node)
{
    int64_t *least = index->least_first_offset;
    least[node] = MIN(least[2 * node], least[2 * node + 1]);
}

static void resize(struct aborted_index *index, size_t capacity)
{
    index->capacity = capacity;
    index->txns = xrealloc(index->txns, capacity * sizeof *index->txns);
    int64_t *least = xrealloc(index->least_first_offset, 2 * capacity * sizeof *least);
    index->least_first_offset = least;
    for (size_t i = 0; i < capacity; i++)
        least[capacity + i] = i < index->count ? index->txns[i].first_offset : INT64_MAX;
    for (size_t node = capacity - 1; node >= 1; node--)
        update_node(index, node);
}

void aborted_add(struct aborted_index *index, struct aborted_txn txn)
{
    if (index->count == index->capacity)
        resize(index, MAX(2 * index->capacity, 4));
    size_t leaf = index->capacity + index->count;
    index->txns[index->count++] = txn;
    index->least_first_offset[leaf] = txn.first_offset;
    for (size_t node = leaf / 2; node >= 1; node /= 2)
        update_node(index, node);
}

static size_t count_ended_before(const struct aborted_index *index, int64_t offset)
{
    size_t low = 0;
    size_t high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->txns[middle].marker_offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct aborted_txn *aborted_next(const struct aborted_index *index,
                                       const struct aborted_txn *previous, int64_t from, int64_t to)
{
    size_t start = previous != NULL ? (size_t)(previous - index->txns) + 1
                                    : count_ended_before(index, MAX(from, index->dropped_before));
    if (start >= index->count)
        return NULL;

    /* Move right and upwards to the first subtree with an early enough start, then down into it. */
    const int64_t *least = index->least_first_offset;
    size_t node = index->capacity + start;
    while (least[node] >= to) {
        while (node % 2 == 1)
            node /= 2;
        if (node == 0)
            return NULL;
        node++;
    }
    while (node < index->capacity)
        node = least[2 * node] < to ? 2 * node : 2 * node + 1;
    return &index->txns[node - index->capacity];
}

void aborted_drop_before(struct aborted_index *index, int64_t offset)
{
    size_t dropped = count_ended_before(index, offset);
    if (dropped == index->count) {
        aborted_free(index);
        return;
    }
    index->dropped_before = MAX(index->dropped_before, offset);
    /* Wait until moving the rest is worth it. */
    if (dropped < index->count / 2 || dropped == 0)
        return;
    index->count -= dropped;
    memmove(index->txns, index->txns + dropped, index->count * sizeof *index->txns);
    size_t capacity = index->capacity;
    while (capacity / 4 >= index->count)
        capacity /= 2;
    resize(index, capacity);
}

void aborted_free(struct aborted_index *index)
{
    free(index->txns);
    free(index->least_first_offset);
    *index = (struct aborted_index){0};
}
