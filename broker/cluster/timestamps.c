#include "broker/cluster/timestamps.h"

#include "broker/cluster/contents.h"
#include "protocol/records/record.h"

struct search {
    int64_t timestamp;
    int64_t from_offset;
    struct found_record *found;
};

static bool search_batch(void *context, const struct batch *batch)
{
    struct search *search = context;
    struct record_reader reader;
    struct record record;
    struct found_record *found = search->found;
    record_reader_open(&reader, batch, SIZE_MAX);
    while (found->offset < 0 && record_reader_next(&reader, &record))
        if (record.timestamp >= search->timestamp && record.offset >= search->from_offset)
            *found = (struct found_record){record.offset, record.timestamp,
                                           batch->header.leader_epoch, found->unpacked_bytes};
    found->unpacked_bytes += record_reader_close(&reader);
    return found->offset < 0;
}

static int find_time(const struct partition *partition, int64_t timestamp, int64_t from_offset,
                     struct found_record *found)
{
    *found = (struct found_record){-1, NO_TIMESTAMP, NO_EPOCH};
    if (partition->contents == NULL)
        return 0;
    struct search search = {timestamp, from_offset, found};
    int error = log_scan_from_time(partition->contents->log, timestamp, search_batch, &search);
    return error;
}

int partition_find_time(const struct partition *partition, int64_t timestamp,
                        struct found_record *found)
{
    return find_time(partition, timestamp, partition->log_start_offset, found);
}

int partition_find_max_time(const struct partition *partition, struct found_record *found)
{
    int64_t greatest =
        partition->contents != NULL ? log_max_timestamp(partition->contents->log) : 0;
    return find_time(partition, MAX(greatest, 0), 0, found);
}
