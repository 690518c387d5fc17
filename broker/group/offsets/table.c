#include "broker/group/offsets/table.h"

#include <stdlib.h>

/* A partition lies within this many slots of its own number, modulo the capacity. A group that
 * commits all of a topic so gets a plain array, and one that commits a few partitions a tiny one.
 */
enum {
    WINDOW = 8
};

struct offset_extras {
    int64_t expire_ms;
    size_t metadata_size;
    char metadata[];
};

static struct stored_offset *slot_near(const struct offset_table *table, int32_t partition,
                                       uint32_t step)
{
    return &table->slots[((uint32_t)partition + step) & (table->capacity - 1)];
}

static struct stored_offset *find(const struct offset_table *table, int32_t partition)
{
    for (uint32_t step = 0; step < MIN(table->capacity, WINDOW); step++) {
        struct stored_offset *slot = slot_near(table, partition, step);
        if (slot->partition == partition && slot->sequence != 0)
            return slot;
    }
    return NULL;
}

static void grow(struct offset_table *table);

static struct stored_offset *find_free_slot(struct offset_table *table, int32_t partition)
{
    for (;; grow(table)) {
        for (uint32_t step = 0; step < MIN(table->capacity, WINDOW); step++) {
            struct stored_offset *slot = slot_near(table, partition, step);
            if (slot->sequence == 0)
                return slot;
        }
    }
}

static void grow(struct offset_table *table)
{
    const struct offset_table old = *table;

    table->capacity = MAX(old.capacity * 2, 1);
    table->slots = xcalloc(table->capacity, sizeof *table->slots);
    FOR_EACH_OFFSET (stored, &old)
        *find_free_slot(table, stored->partition) = *stored;
    free(old.slots);
}

const struct stored_offset *offset_table_next(const struct offset_table *table,
                                              const struct stored_offset *after)
{
    for (size_t i = after == NULL ? 0 : after - table->slots + 1; i < table->capacity; i++) {
        if (table->slots[i].sequence != 0)
            return &table->slots[i];
    }
    return NULL;
}

const struct stored_offset *offset_table_find(const struct offset_table *table, int32_t partition)
{
    return find(table, partition);
}

static void set_extras(struct offset_table *table, struct stored_offset *slot,
                       struct bytes metadata, int64_t expire_ms)
{
    size_t old_size = slot->extras != NULL ? slot->extras->metadata_size : 0;

    table->metadata_bytes += (int64_t)metadata.size - (int64_t)old_size;
    if (metadata.size == 0 && expire_ms == -1) {
        free(slot->extras);
        slot->extras = NULL;
        return;
    }
    if (slot->extras == NULL || old_size != metadata.size)
        slot->extras = xrealloc(slot->extras, sizeof *slot->extras + metadata.size);
    slot->extras->expire_ms = expire_ms;
    slot->extras->metadata_size = metadata.size;
    if (metadata.size > 0)
        memcpy(slot->extras->metadata, metadata.data, metadata.size);
}

void offset_table_set(struct offset_table *table, int32_t partition,
                      const struct offset_record *record)
{
    struct stored_offset *slot = find(table, partition);

    if (record == NULL) {
        if (slot != NULL) {
            set_extras(table, slot, NULL_BYTES, -1);
            slot->sequence = 0;
            table->count--;
        }
        return;
    }
    if (slot == NULL) {
        slot = find_free_slot(table, partition);
        slot->partition = partition;
        table->count++;
    }
    slot->offset = record->offset;
    slot->leader_epoch = record->leader_epoch;
    slot->commit_ms = record->commit_ms;
    slot->sequence = MAX(record->sequence, 1);
    set_extras(table, slot, record->metadata, record->expire_ms);
}

void offset_table_free(struct offset_table *table)
{
    FOR_EACH_OFFSET (stored, table)
        free(stored->extras);
    free(table->slots);
    *table = (struct offset_table){0};
}

struct offset_record stored_offset_record(const struct stored_offset *stored)
{
    const struct offset_extras *extras = stored->extras;

    return (struct offset_record){
        .offset = stored->offset,
        .leader_epoch = stored->leader_epoch,
        .metadata = extras ? (struct bytes){extras->metadata, extras->metadata_size} : BYTES(""),
        .commit_ms = stored->commit_ms,
        .sequence = stored->sequence,
        .expire_ms = extras ? extras->expire_ms : -1,
    };
}
