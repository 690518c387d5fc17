/* Looking at a fetch's partitions, within its limits. Records stay where they are, as extents. */
#include "broker/api/records/fetch.h"
#include "broker/cluster/contents.h"
#include "broker/cluster/epochs.h"
#include "broker/cluster/replicas.h"
#include "protocol/records/builder.h"

constexpr int FIRST_VERSION_WITH_STORAGE_ERROR = 6;
constexpr int FIRST_VERSION_FOR_FOLLOWERS = 11;

struct budget {
    int64_t bytes_left;
    int64_t available; /* Counts towards min_bytes. */
    bool has_records;
};

static enum kafka_error find_partition(const struct fetch *fetch, struct fetch_slot *slot)
{
    struct call *call = fetch->call;
    bool has_id = call->exchange.version >= FETCH_VERSION_WITH_TOPIC_IDS;
    struct resolved_partition found = resolve_partition(
        call, resolve_topic_as(call, ACL_READ, has_id, slot->topic, slot->topic_id),
        slot->wanted.partition);
    slot->reading.partition = found.partition;
    slot->was_found |= found.partition != NULL;
    return found.is_missing && slot->was_found ? KAFKA_UNKNOWN_TOPIC_OR_PARTITION : found.error;
}

static enum kafka_error check_access(const struct fetch *fetch, const struct fetch_slot *slot)
{
    const struct partition *partition = slot->reading.partition;
    int32_t epoch = MAX(slot->wanted.current_leader_epoch, NO_EPOCH);
    enum kafka_error error = fetch->call->exchange.version >= FIRST_VERSION_FOR_FOLLOWERS
                                 ? partition_check_replica(partition, fetch->node_id, epoch)
                                 : partition_check_leader(partition, fetch->node_id, epoch);
    if (error != KAFKA_NONE)
        return error;
    /* Replicas are modelled, so whoever claims to be one is a stranger. */
    if (fetch->is_from_replica)
        return epoch != NO_EPOCH ? KAFKA_UNKNOWN_LEADER_EPOCH : KAFKA_NOT_LEADER_OR_FOLLOWER;
    /* Offsets and transactions are in the journal: an empty log would be a wrong answer. */
    return partition->topic->is_internal ? KAFKA_TOPIC_AUTHORIZATION_FAILED : KAFKA_NONE;
}

/* What a reset cleared reads as a gap. OFFSET_OUT_OF_RANGE would send a consumer on "latest" past
 * the records that have come since. */
static int64_t start_of(const struct fetch_slot *slot)
{
    int64_t wanted = slot->wanted.fetch_offset;
    return wanted >= 0 ? MAX(wanted, slot->reading.partition->cleared_offset) : wanted;
}

static int read_gap(const struct extent *extent, size_t skip, void *into, size_t size)
{
    memcpy(into, extent->data + skip, size);
    return 0;
}

static void free_gap(struct extent *extent)
{
    free(extent);
}

/* With no record to follow it yet, an empty batch moves the consumer over, as compaction's do. */
static void bridge_gap(struct fetch_reading *reading, struct budget *budget)
{
    struct batch empty = {batch_builder_new().header, BYTES("")};
    empty.header.base_offset = reading->partition->cleared_offset - 1;
    empty.header.last_offset_delta = 0;
    empty.header.leader_epoch = reading->partition->leader_epoch;
    batch_seal(&empty);

    struct extent *extent = xmalloc(sizeof *extent + BATCH_HEADER_SIZE);
    batch_header_store(&empty.header, (char *)(extent + 1));
    *extent = (struct extent){(char *)(extent + 1), .size = BATCH_HEADER_SIZE, .read = read_gap,
                              .release = free_gap};
    reading->extent = extent;
    reading->next_offset = reading->partition->cleared_offset;
    budget->available += BATCH_HEADER_SIZE;
}

/* Also finds out whether the client has read records that an election has since discarded. */
static enum kafka_error check_position(struct fetch_slot *slot, int64_t log_end_offset)
{
    const struct fetch_request_partition *wanted = &slot->wanted;
    if (start_of(slot) < slot->reading.partition->log_start_offset)
        return KAFKA_OFFSET_OUT_OF_RANGE;
    if (wanted->last_fetched_epoch >= 0) {
        struct epoch_end end =
            partition_epoch_end(slot->reading.partition, wanted->last_fetched_epoch);
        if (end.epoch == NO_EPOCH)
            return KAFKA_OFFSET_OUT_OF_RANGE;
        if (end.epoch < wanted->last_fetched_epoch || end.end_offset < wanted->fetch_offset) {
            slot->reading.diverging =
                (struct fetch_response_epoch_end){.epoch = end.epoch, .end_offset = end.end_offset};
            return KAFKA_NONE;
        }
    }
    return wanted->fetch_offset > log_end_offset ? KAFKA_OFFSET_OUT_OF_RANGE : KAFKA_NONE;
}

static enum kafka_error read_records(const struct fetch *fetch, struct fetch_slot *slot,
                                     int64_t end_offset, struct budget *budget)
{
    int64_t room = MAX(0, MIN(slot->wanted.partition_max_bytes, budget->bytes_left));
    slot->reading.had_room = room > 0;
    if (budget->has_records && room < BATCH_HEADER_SIZE)
        return KAFKA_NONE;
    struct log_read read = {.offset = start_of(slot),
                            .end_offset = end_offset,
                            .max_bytes = (size_t)room,
                            .at_least_one = !budget->has_records};
    if (log_read(slot->reading.partition->contents->log, &read) != 0)
        return fetch->call->exchange.version >= FIRST_VERSION_WITH_STORAGE_ERROR
                   ? KAFKA_KAFKA_STORAGE_ERROR
                   : KAFKA_NOT_LEADER_OR_FOLLOWER;

    int64_t size = read.extent != NULL ? (int64_t)read.extent->size : 0;
    slot->reading.extent = read.extent;
    slot->reading.next_offset = read.next_offset;
    budget->has_records |= size > 0;
    /* Kafka would fill the room with part of the next batch. */
    int64_t filled = read.more ? MAX(size, room) : size;
    budget->available += filled;
    budget->bytes_left -= size > 0 ? filled : 0;
    return KAFKA_NONE;
}

static enum kafka_error read_slot(const struct fetch *fetch, struct fetch_slot *slot,
                                  struct budget *budget)
{
    struct fetch_reading *reading = &slot->reading;
    enum kafka_error error = find_partition(fetch, slot);
    if (error == KAFKA_NONE)
        error = check_access(fetch, slot);
    if (error != KAFKA_NONE)
        return error;

    int64_t log_end_offset = partition_replica_end(reading->partition, fetch->node_id);
    int64_t stable = partition_last_stable_offset(reading->partition);
    reading->high_watermark = MIN(reading->partition->high_watermark, log_end_offset);
    reading->last_stable_offset = MIN(stable, log_end_offset);
    error = check_position(slot, log_end_offset);
    if (error != KAFKA_NONE || reading->diverging.epoch != NO_EPOCH)
        return error;

    int64_t end = fetch->reads_committed ? reading->last_stable_offset : reading->high_watermark;
    reading->is_caught_up = slot->wanted.fetch_offset >= end;
    if (start_of(slot) < end)
        return read_records(fetch, slot, end, budget);
    if (!reading->is_caught_up)
        bridge_gap(reading, budget);
    return KAFKA_NONE;
}

/* As in Kafka, a partition that never existed does not end the wait for the others. */
bool fetch_read(struct fetch *fetch)
{
    struct budget budget = {.bytes_left = fetch->max_bytes};
    bool has_news = fetch->call->faults != NULL;
    bool has_partitions = fetch->set->idle_count > 0;
    fetch_set_sort(fetch->set);
    struct fetch_slot *slot;
    DL_FOREACH (fetch->set->active, slot) {
        struct fetch_reading *reading = &slot->reading;
        bool could_vanish = fetch->list != NULL && reading->partition != NULL;
        *reading = (struct fetch_reading){.diverging = fetch_response_epoch_end_defaults};
        reading->error = read_slot(fetch, slot, &budget);
        has_partitions |= reading->partition != NULL;
        has_news |= reading->error != KAFKA_NONE && (reading->partition != NULL || could_vanish);
        has_news |= reading->diverging.epoch != NO_EPOCH;
    }
    return has_news || !has_partitions || budget.available >= fetch->min_bytes;
}

void fetch_wait(struct fetch *fetch)
{
    struct fetch_slot *slot;
    DL_FOREACH (fetch->set->active, slot) {
        if (slot->reading.extent != NULL)
            slot->reading.extent->release(slot->reading.extent);
        if (slot->reading.partition != NULL)
            partition_watch(slot->reading.partition, &slot->watcher);
    }
}
