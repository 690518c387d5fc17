#include "broker/cluster/latest.h"

#include <stdlib.h>

#include "broker/cluster/contents.h"
#include "protocol/records/record.h"

struct candidate {
    const struct partition *partition;
    int64_t appended_ms;
};

DECLARE_VALUE_ARRAY(candidate_array, struct candidate)

struct reading {
    const struct partition *partition;
    int64_t from_offset;
    struct arena *arena;
    struct latest_record_array *found;
    size_t unpackable_bytes;
};

static int descending(int64_t a, int64_t b)
{
    return (a < b) - (a > b);
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return descending(a->appended_ms, b->appended_ms);
}

static int compare_records(const void *left, const void *right)
{
    const struct latest_record *a = left, *b = right;
    return a->timestamp != b->timestamp ? descending(a->timestamp, b->timestamp)
                                        : descending(a->offset, b->offset);
}

static struct bytes copy_start(struct arena *arena, struct bytes bytes)
{
    size_t size = MIN(bytes.size, LATEST_RECORD_BYTES);
    /* Text stays text if the cut falls between characters. */
    for (int i = 0; i < 3 && size < bytes.size && (bytes.data[size] & 0xC0) == 0x80; i++)
        size--;
    return arena_copy(arena, (struct bytes){bytes.data, size});
}

static bool read_batch(void *context, const struct batch *batch)
{
    struct reading *reading = context;
    if (batch->header.base_offset >= reading->partition->high_watermark)
        return false;
    if (batch_has(&batch->header, BATCH_CONTROL))
        return true;
    struct record_reader reader;
    struct record record;
    record_reader_open(&reader, batch, reading->unpackable_bytes);
    while (record_reader_next(&reader, &record))
        if (record.offset >= reading->from_offset)
            latest_record_array_add(reading->arena, reading->found,
                                    (struct latest_record){reading->partition->index, record.offset,
                                                           record.timestamp,
                                                           copy_start(reading->arena, record.key),
                                                           copy_start(reading->arena, record.value),
                                                           record_reader_has_abridged(&reader)
                                                               ? reader.abridged.value_size
                                                               : record.value.size});
    reading->unpackable_bytes -= record_reader_close(&reader);
    return true;
}

/* The last written to first. */
static struct candidate_array find_candidates(const struct topic *topic, struct arena *arena)
{
    struct candidate_array candidates = {0};
    FOR_EACH_PARTITION (partition, topic) {
        if (partition->high_watermark == partition->log_start_offset)
            continue;
        const struct log *log = partition->contents->log;
        size_t count = log_segment_count(log);
        if (count > 0)
            candidate_array_add(
                arena, &candidates,
                (struct candidate){partition, log_segment(log, count - 1).appended_ms});
    }
    if (candidates.count > 0)
        qsort(candidates.items, candidates.count, sizeof *candidates.items, compare_candidates);
    return candidates;
}

int topic_latest_records(const struct topic *topic, int32_t limit, struct arena *arena,
                         struct latest_record_array *found)
{
    struct candidate_array candidates = find_candidates(topic, arena);
    struct reading reading = {.arena = arena,
                              .found = found,
                              .unpackable_bytes =
                                  topic->cluster->env->settings->max_decompressed_batch_bytes};
    int error = 0;
    for (int32_t i = 0; error == 0 && i < MIN(candidates.count, limit); i++) {
        const struct partition *partition = reading.partition = candidates.items[i].partition;
        /* Twice as far back, as each record may have a marker after it. */
        reading.from_offset =
            MAX(partition->log_start_offset, partition->high_watermark - 2 * limit);
        error = log_scan(partition->contents->log, reading.from_offset, read_batch, &reading);
    }
    if (found->count > 0)
        qsort(found->items, found->count, sizeof *found->items, compare_records);
    found->count = MIN(found->count, limit);
    return error;
}
