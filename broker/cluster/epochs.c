#include "broker/cluster/epochs.h"

#include <stdlib.h>

/* Leaves out epochs that the log no longer reaches back to. */
static struct leadership_record_epoch_start_array live_epochs(const struct partition *partition)
{
    static const struct leadership_record_epoch_start first = {0};
    struct leadership_record_epoch_start_array epochs = partition->epochs;
    if (epochs.count == 0)
        return (struct leadership_record_epoch_start_array){
            .items = (struct leadership_record_epoch_start *)&first, .count = 1};
    while (epochs.count > 1 && epochs.items[1].start_offset <= partition->log_start_offset) {
        epochs.items++;
        epochs.count--;
    }
    return epochs;
}

struct epoch_end partition_epoch_end(const struct partition *partition, int32_t epoch)
{
    struct leadership_record_epoch_start_array epochs = live_epochs(partition);
    if (epoch == epochs.items[epochs.count - 1].epoch)
        return (struct epoch_end){epoch, partition->log_end_offset};
    for (int32_t i = 0; epoch != NO_EPOCH && i < epochs.count; i++) {
        if (epochs.items[i].epoch > epoch)
            return (struct epoch_end){
                i > 0 ? epochs.items[i - 1].epoch : epoch,
                MAX(partition->log_start_offset, epochs.items[i].start_offset)};
    }
    return (struct epoch_end){NO_EPOCH, -1};
}

int32_t partition_epoch_at(const struct partition *partition, int64_t offset)
{
    struct leadership_record_epoch_start_array epochs = live_epochs(partition);
    while (epochs.count > 1 && epochs.items[epochs.count - 1].start_offset > offset)
        epochs.count--;
    return epochs.items[epochs.count - 1].epoch;
}

int64_t partition_epoch_start(const struct partition *partition)
{
    const struct leadership_record_epoch_start_array *epochs = &partition->epochs;
    return epochs->count > 0 ? epochs->items[epochs->count - 1].start_offset : 0;
}

/* A record that comes before its topic's is stale: rewriting a topic stages these again. */
static void apply_leadership(void *owner, const void *key, const void *value)
{
    const struct leadership_key *place = key;
    const struct leadership_record *record = value;
    struct partition *partition =
        topic_partition(cluster_find_topic_by_id(owner, place->topic_id), place->partition);
    if (partition == NULL || record == NULL || record->epochs.count <= 0)
        return;

    size_t size = record->epochs.count * sizeof *record->epochs.items;
    void *items = memcpy(xmalloc(size), record->epochs.items, size);
    free(partition->epochs.items);
    partition->epochs.items = items;
    partition->epochs.count = record->epochs.count;
    partition->leader = record->leader;
    partition->leader_epoch = record->leader_epoch;
}

const struct record_type epochs_record_type = {LEADERSHIP_RECORD, "leadership",
                                               &leadership_key_schema, &leadership_record_schema,
                                               apply_leadership};

static void stage(const struct partition *partition, const struct leadership_record *record)
{
    struct leadership_key key = {.topic_id = partition->topic->id, .partition = partition->index};
    store_stage(partition->topic->cluster->env->store, &epochs_record_type, &key, record);
}

void epochs_stage_next(const struct partition *partition, int32_t leader, int64_t start_offset)
{
    struct arena *arena = store_arena(partition->topic->cluster->env->store);
    struct leadership_record record = {.leader = leader,
                                       .leader_epoch = partition->leader_epoch + 1};
    struct leadership_record_epoch_start_array earlier = live_epochs(partition);
    FOR_EACH (epoch, earlier)
        if (epoch->start_offset < start_offset || leader == NO_NODE)
            *leadership_record_epoch_start_add(arena, &record.epochs) = *epoch;
    if (leader != NO_NODE)
        *leadership_record_epoch_start_add(arena, &record.epochs) =
            (struct leadership_record_epoch_start){record.leader_epoch, start_offset};
    stage(partition, &record);
}

void epochs_stage_again(const struct partition *partition)
{
    if (partition->leader_epoch > 0)
        stage(partition, &(struct leadership_record){.leader = partition->leader,
                                                     .leader_epoch = partition->leader_epoch,
                                                     .epochs = partition->epochs});
}

void epochs_stage_removal(const struct partition *partition)
{
    if (partition->leader_epoch > 0)
        stage(partition, NULL);
}
