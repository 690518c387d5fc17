#include "broker/cluster/unread.h"

#include "broker/cluster/contents.h"

constexpr size_t MOST_COUNTED_BYTES = 1 << 20;
constexpr size_t MOST_SEARCHED_BYTES = 64 << 20;

struct count {
    const struct aborted_index *aborted; /* NULL if aborted records count. */
    int64_t offset;
    int64_t end_offset;
    int64_t records;
    size_t bytes;
};

static bool is_aborted(const struct aborted_index *index, const struct batch_header *header)
{
    const struct aborted_txn *txn = nullptr;
    if (index == nullptr || !batch_has(header, BATCH_TRANSACTIONAL))
        return false;
    do
        txn = aborted_next(index, txn, header->base_offset, header->base_offset + 1);
    while (txn != nullptr && txn->producer_id != header->producer_id);
    return txn != nullptr;
}

static bool count_batch(void *context, const struct batch *batch)
{
    struct count *count = context;
    const struct batch_header *header = &batch->header;
    int64_t from = MIN(MAX(count->offset, header->base_offset), count->end_offset);
    count->offset = MIN(batch_last_offset(header) + 1, count->end_offset);
    if (!batch_has(header, BATCH_CONTROL) && !is_aborted(count->aborted, header))
        count->records += MIN(header->record_count, count->offset - from);
    count->bytes += batch_size(header);
    return count->offset < count->end_offset &&
           count->bytes < (count->records > 0 ? MOST_COUNTED_BYTES : MOST_SEARCHED_BYTES);
}

int64_t partition_unread_records(const struct partition *partition, int64_t offset,
                                 bool skips_aborted)
{
    const struct contents *contents = partition->contents;
    offset = MAX(offset, partition->log_start_offset);
    if (offset >= partition->high_watermark)
        return 0;
    struct count count = {
        .aborted = skips_aborted ? &contents->producers.aborted : nullptr,
        .offset = offset,
        .end_offset = MIN(MAX(contents->producers.transactions_end, contents->compacted_offset),
                          partition->high_watermark),
    };
    /* What cannot be read counts as records. */
    if (count.offset < count.end_offset)
        (void)log_scan(contents->log, offset, count_batch, &count);
    return count.records + partition->high_watermark - count.offset;
}
