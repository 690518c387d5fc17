#include "storage/journal/compaction.h"

#include <errno.h>
#include <stdlib.h>

#include "protocol/support/map.h"
#include "storage/journal/format.h"

/* Each key's latest entry. A million keys are usual, so this is a flat table of pointers into the
 * file's bytes, where uthash would take four times the memory. */
struct latest {
    struct slot {
        const char *entry;
        uint32_t size;
        uint32_t hash;
    } *slots;
    size_t capacity; /* A power of two. */
    size_t count;
};

static struct journal_entry entry_in(const struct slot *slot)
{
    struct journal_entry entry = {0};

    journal_next_entry(&(struct bytes){slot->entry, slot->size}, &entry);
    return entry;
}

static bool have_same_key(const struct slot *a, const struct slot *b)
{
    return a->hash == b->hash && entry_in(a).type == entry_in(b).type &&
           bytes_equal(entry_in(a).key, entry_in(b).key);
}

static void latest_put(struct latest *latest, const struct slot *slot)
{
    size_t at = slot->hash & (latest->capacity - 1);

    while (latest->slots[at].entry != NULL && !have_same_key(&latest->slots[at], slot))
        at = (at + 1) & (latest->capacity - 1);
    latest->count += latest->slots[at].entry == NULL;
    latest->slots[at] = *slot;
}

static void latest_grow(struct latest *latest)
{
    struct latest grown = {.capacity = MAX(latest->capacity * 2, 64)};

    grown.slots = xcalloc(grown.capacity, sizeof *grown.slots);
    for (size_t i = 0; i < latest->capacity; i++) {
        if (latest->slots[i].entry != NULL)
            latest_put(&grown, &latest->slots[i]);
    }
    free(latest->slots);
    *latest = grown;
}

static bool find_latest(struct latest *latest, const char *file, int64_t size)
{
    struct journal_reader reader = {{.end = size, .memory = file}, JOURNAL_HEADER_SIZE};
    struct journal_entry entry;
    struct bytes payload;

    while (journal_read_frame(&reader, &payload)) {
        for (const char *at = payload.data; journal_next_entry(&payload, &entry);
             at = payload.data) {
            if (latest->count * 3 >= latest->capacity * 2)
                latest_grow(latest);
            latest_put(latest, &(struct slot){at, (uint32_t)(payload.data - at),
                                              map_hash(entry.key.data, entry.key.size)});
        }
    }
    return reader.position == size;
}

/* Packs the slots that hold a value at the front, which ends the table, and returns their bytes. */
static int64_t keep_live(struct latest *latest)
{
    int64_t bytes = 0;

    latest->count = 0;
    for (size_t i = 0; i < latest->capacity; i++) {
        struct slot slot = latest->slots[i];
        if (slot.entry != NULL && !bytes_is_null(entry_in(&slot).value)) {
            latest->slots[latest->count++] = slot;
            bytes += slot.size;
        }
    }
    return bytes;
}

static int by_position(const void *left, const void *right)
{
    const struct slot *a = left, *b = right;

    return (a->entry > b->entry) - (a->entry < b->entry);
}

static int write_if_past(struct journal_compaction *compaction, struct frames *frames, size_t size)
{
    if (frames->bytes.size <= size)
        return 0;
    return frames_write(frames, compaction->disk, compaction->to, &compaction->to_end,
                        compaction->to_synced);
}

static int write_live(struct journal_compaction *compaction, struct latest *live)
{
    struct disk *disk = compaction->disk;
    struct frames frames = {0};
    int error = 0;

    compaction->to = disk->open(disk, compaction->to_path, DISK_REPLACE);
    if (compaction->to < 0)
        return compaction->to;
    compaction->to_end = JOURNAL_HEADER_SIZE;
    if (live->count > 0)
        qsort(live->slots, live->count, sizeof *live->slots, by_position);
    for (size_t i = 0; i < live->count && error == 0; i++) {
        struct journal_entry entry = entry_in(&live->slots[i]);
        frames_add(&frames, &entry, 1);
        error = write_if_past(compaction, &frames, i + 1 < live->count ? SEQUENTIAL_READ_AHEAD : 0);
    }
    buffer_free(&frames.bytes);

    /* The mark is true by the time that the file takes the journal's name. */
    compaction->to_synced = compaction->to_end;
    compaction->copied = compaction->from_end;
    if (error == 0)
        error = journal_write_header(disk, compaction->to, compaction->to_synced);
    return error != 0 ? error : disk->sync(disk, compaction->to);
}

int journal_compaction_run(struct journal_compaction *compaction)
{
    size_t size = (size_t)compaction->from_end;
    char *file = xmalloc(size);
    struct latest latest = {0};
    int error = compaction->disk->read(compaction->disk, compaction->from, 0, file, size);

    if (error == 0 && !find_latest(&latest, file, compaction->from_end))
        error = -EBADMSG;
    compaction->live_bytes = JOURNAL_HEADER_SIZE + keep_live(&latest);
    int64_t least_gain = compaction->live_bytes / (compaction->reserve != nullptr ? 16 : 1);
    if (error == 0 && compaction->from_end - compaction->live_bytes > least_gain) {
        if (compaction->reserve != nullptr)
            reserve_shrink(compaction->reserve, 0);
        error = write_live(compaction, &latest);
    }
    free(latest.slots);
    free(file);
    return error;
}

int journal_compaction_catch_up(struct journal_compaction *compaction)
{
    struct journal_reader reader = {
        .file = {compaction->from_end, NULL, compaction->disk, compaction->from,
                 SEQUENTIAL_READ_AHEAD},
        .position = compaction->copied,
    };
    struct frames frames = {0};
    struct bytes payload;
    int error = 0;

    while (error == 0 && journal_read_frame(&reader, &payload)) {
        frames_add_whole(&frames, payload);
        error = write_if_past(compaction, &frames,
                              reader.position < reader.file.end ? SEQUENTIAL_READ_AHEAD : 0);
    }
    if (error == 0 && reader.position < reader.file.end)
        error = reader.file.error != 0 ? reader.file.error : -EBADMSG;
    compaction->copied = reader.position;
    buffer_free(&frames.bytes);
    window_free(&reader.file);
    return error;
}

void journal_compaction_abandon(struct journal_compaction *compaction)
{
    if (compaction->to >= 0) {
        compaction->disk->close(compaction->disk, compaction->to);
        compaction->disk->remove(compaction->disk, compaction->to_path);
    }
    compaction->to = -1;
}
