#include "storage/log/catalog.h"

#include <inttypes.h>
#include <stdlib.h>

#include "protocol/support/byte_order.h"

constexpr int MOST_NUMBERS = 9;

/* A key or a value: an optional topic id, then big-endian 64-bit numbers. */
struct layout {
    bool has_topic;
    int64_t *numbers[MOST_NUMBERS + 1]; /* Ends with NULL. */
};

static struct layout key_layout(struct listing *listing, int64_t *partition)
{
    if (listing->type == CATALOG_NEXT_NUMBER)
        return (struct layout){0};
    return (struct layout){true,
                           {partition, listing->type == CATALOG_SEGMENT ? &listing->number : NULL}};
}

static struct layout value_layout(struct listing *listing)
{
    struct summary *checked = &listing->checked;

    if (listing->type == CATALOG_NEXT_NUMBER)
        return (struct layout){.numbers = {&listing->number}};
    if (listing->type != CATALOG_SEGMENT)
        return (struct layout){.numbers = {&listing->offset}};
    return (struct layout){.numbers = {&listing->offset, &listing->created_ms, &checked->size,
                                       &checked->end_offset, &checked->index_count,
                                       &checked->last_indexed, &checked->first_timestamp,
                                       &checked->max_timestamp, &checked->appended_ms}};
}

static struct bytes store_part(struct layout layout, struct uuid topic, struct bytes rest,
                               struct arena *arena)
{
    char *start = arena_alloc(arena, sizeof topic + MOST_NUMBERS * sizeof(int64_t) + rest.size);
    size_t size = layout.has_topic ? sizeof topic : 0;

    memcpy(start, &topic, size);
    for (int i = 0; layout.numbers[i] != NULL; i++, size += sizeof(int64_t))
        store_be64(start + size, *layout.numbers[i]);
    if (rest.size > 0)
        memcpy(start + size, rest.data, rest.size);
    return (struct bytes){start, size + rest.size};
}

/* Takes the part off the front of *bytes. */
static bool load_part(struct layout layout, struct uuid *topic, struct bytes *bytes)
{
    size_t size = layout.has_topic ? sizeof *topic : 0;

    if (bytes->size < size)
        return false;
    memcpy(topic, bytes->data, size);
    for (int i = 0; layout.numbers[i] != NULL; i++, size += sizeof(int64_t)) {
        if (bytes->size < size + sizeof(int64_t))
            return false;
        *layout.numbers[i] = load_be64(bytes->data + size);
    }
    *bytes = (struct bytes){bytes->data + size, bytes->size - size};
    return true;
}

struct journal_entry listing_encode(const struct listing *listing, struct arena *arena)
{
    struct listing copy = *listing;
    int64_t partition = copy.log.partition;
    struct journal_entry entry = {
        .type = (uint8_t)copy.type,
        .key = store_part(key_layout(&copy, &partition), copy.log.topic, NULL_BYTES, arena),
    };

    if (!copy.is_removal)
        entry.value = store_part(value_layout(&copy), copy.log.topic, copy.state, arena);
    return entry;
}

static bool is_plausible(const struct listing *listing)
{
    const int64_t most = INT64_C(1) << 56;
    const struct summary *checked = &listing->checked;
    const int64_t counts[] = {listing->number,     listing->offset,      checked->size,
                              checked->end_offset, checked->index_count, checked->last_indexed};

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (counts[i] < 0 || counts[i] > most)
            return false;
    }
    return listing->type != CATALOG_SEGMENT || checked->end_offset >= listing->offset;
}

bool listing_decode(const struct journal_entry *entry, struct listing *listing)
{
    struct bytes key = entry->key;
    int64_t partition = 0;

    if (entry->type < CATALOG_NEXT_NUMBER || entry->type > CATALOG_STATE)
        return false;
    *listing = (struct listing){
        .type = entry->type, .is_removal = bytes_is_null(entry->value), .state = entry->value};
    if (!load_part(key_layout(listing, &partition), &listing->log.topic, &key))
        return false;
    listing->log.partition = (int32_t)partition;
    return listing->is_removal ||
           (load_part(value_layout(listing), &listing->log.topic, &listing->state) &&
            is_plausible(listing));
}

void catalog_add(struct catalog_change *change, const struct listing *listing)
{
    struct journal_entry entry = listing_encode(listing, &change->arena);

    buffer_append(&change->entries, &entry, sizeof entry);
}

int catalog_commit(struct catalog_change *change, struct data_dir *dir)
{
    size_t count = change->entries.size / sizeof(struct journal_entry);
    int error = 0;

    if (dir != NULL && count > 0)
        error = journal_append(dir->journal, (struct journal_entry *)change->entries.data, count);
    buffer_free(&change->entries);
    arena_free(&change->arena);
    return error;
}

int catalog_commit_freeing(struct catalog_change *change, struct data_dir *dir)
{
    if (dir != NULL)
        journal_open_reserve(dir->journal);
    int error = catalog_commit(change, dir);
    if (dir != NULL)
        journal_close_reserve(dir->journal);
    return error;
}

#define FOLDER_FORMAT "%s/" LOGS_NAME "/%016" PRIx64 "%016" PRIx64
#define FOLDER_ARGS(directory, id)                                                                 \
    directory, (uint64_t)load_be64((id).bytes), (uint64_t)load_be64((id).bytes + 8)

char *catalog_folder_path(const char *directory, struct uuid topic)
{
    return xasprintf(FOLDER_FORMAT, FOLDER_ARGS(directory, topic));
}

char *catalog_file_path(const char *directory, struct log_id log, int64_t number,
                        const char *suffix)
{
    return xasprintf(FOLDER_FORMAT "/%d-%" PRId64 ".%s", FOLDER_ARGS(directory, log.topic),
                     log.partition, number, suffix);
}
