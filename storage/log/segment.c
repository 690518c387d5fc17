#include "storage/log/segment.h"

#include <errno.h>
#include <stdlib.h>

#include "storage/sync_mark.h"

constexpr int INDEX_INTERVAL = 16 * 1024;
constexpr int INDEX_CHECKSUM_AT = 24;
constexpr int INDEX_ENTRY_SIZE = 28;
constexpr int MOST_FRESH_INDEX_SIZE = 128 * INDEX_ENTRY_SIZE;

struct index_entry {
    struct place place;
    int64_t earlier_timestamp; /* The greatest before this place. */
};

struct summary segment_empty_summary(int64_t base_offset, int64_t created_ms)
{
    return (struct summary){
        .end_offset = base_offset,
        .first_timestamp = NO_TIMESTAMP,
        .max_timestamp = NO_TIMESTAMP,
        .appended_ms = created_ms,
    };
}

struct segment *segment_new(const char *directory, struct log_id log, int64_t number,
                            int64_t base_offset, int64_t created_ms)
{
    struct segment *segment = xmalloc(sizeof *segment);

    *segment = (struct segment){
        .number = number,
        .base_offset = base_offset,
        .created_ms = created_ms,
        .now = segment_empty_summary(base_offset, created_ms),
        .checked = segment_empty_summary(base_offset, created_ms),
    };
    if (directory != NULL) {
        segment->data.path = catalog_file_path(directory, log, number, "log");
        segment->index.path = catalog_file_path(directory, log, number, "index");
    }
    return segment;
}

void segment_free(struct file_cache *cache, struct segment *segment)
{
    log_file_free(cache, &segment->data);
    log_file_free(cache, &segment->index);
    buffer_free(&segment->fresh_index);
    free(segment);
}

struct listing segment_listing(const struct segment *segment, struct log_id log,
                               const struct summary *checked)
{
    return (struct listing){
        .type = CATALOG_SEGMENT,
        .log = log,
        .number = segment->number,
        .offset = segment->base_offset,
        .created_ms = segment->created_ms,
        .checked = *checked,
    };
}

static int64_t filed_index_count(const struct segment *segment)
{
    return segment->now.index_count - (int64_t)segment->fresh_index.size / INDEX_ENTRY_SIZE;
}

void segment_note_batch(struct segment *segment, const struct batch_header *header)
{
    struct summary *now = &segment->now;

    if (now->size - now->last_indexed >= INDEX_INTERVAL) {
        char *entry = buffer_extend(&segment->fresh_index, INDEX_ENTRY_SIZE);
        store_be64(entry, header->base_offset);
        store_be64(entry + 8, now->size);
        store_be64(entry + 16, now->max_timestamp);
        store_be32(entry + INDEX_CHECKSUM_AT,
                   checksum_at(now->index_count * INDEX_ENTRY_SIZE, entry, INDEX_CHECKSUM_AT));
        now->index_count++;
        now->last_indexed = now->size;
    }
    if (now->size == 0)
        now->first_timestamp = header->max_timestamp;
    now->max_timestamp = MAX(now->max_timestamp, header->max_timestamp);
    now->end_offset = batch_last_offset(header) + 1;
    now->size += (int64_t)batch_size(header);
}

int segment_write_index(struct file_cache *cache, struct segment *segment)
{
    struct iovec entries = {segment->fresh_index.data, segment->fresh_index.size};

    if (segment->index.path == NULL || entries.iov_len == 0)
        return 0;
    int error = log_file_write(cache, &segment->index,
                               filed_index_count(segment) * INDEX_ENTRY_SIZE, &entries, 1);
    if (error == 0)
        buffer_free(&segment->fresh_index);
    return error;
}

/* If the write fails, the entries stay in memory and nothing is lost. */
void segment_spill_index(struct file_cache *cache, struct segment *segment)
{
    if (segment->fresh_index.size >= MOST_FRESH_INDEX_SIZE)
        (void)segment_write_index(cache, segment);
}

bool segment_has_index(struct disk *disk, const struct segment *segment)
{
    return segment->checked.index_count == 0 ||
           disk->size(disk, segment->index.path) >= segment->checked.index_count * INDEX_ENTRY_SIZE;
}

/* On disk a mark follows the batch, and the next batch overwrites it. So the file always ends with
 * one, at the cost of no write of its own. */
int segment_append(struct file_cache *cache, struct segment *segment, const struct batch *batch)
{
    char header[BATCH_HEADER_SIZE];
    char mark[SYNC_MARK_SIZE];
    int64_t position = segment->now.size;
    const struct iovec parts[] = {
        {header, sizeof header},
        {(void *)batch->body.data, batch->body.size},
        {mark, sizeof mark},
    };
    bool is_marked = segment->data.path != NULL;

    batch_header_store(&batch->header, header);
    if (is_marked)
        sync_mark_store(mark, position + (int64_t)batch_size(&batch->header), segment->synced);
    int error = log_file_write(cache, &segment->data, position, parts, is_marked ? 3 : 2);
    if (error != 0) {
        (void)log_file_truncate(cache, &segment->data, position);
        return error;
    }
    segment_note_batch(segment, &batch->header);
    segment_spill_index(cache, segment);
    return 0;
}

static bool load_index_entry(struct file_cache *cache, struct segment *segment, int64_t number,
                             struct index_entry *entry)
{
    int64_t filed = filed_index_count(segment);
    struct window file = {0};
    const char *bytes;

    if (number < filed) {
        file = log_file_window(cache, &segment->index, filed * INDEX_ENTRY_SIZE, 0);
        bytes = window_at(&file, number * INDEX_ENTRY_SIZE, INDEX_ENTRY_SIZE);
    } else {
        bytes = segment->fresh_index.data + (number - filed) * INDEX_ENTRY_SIZE;
    }
    bool is_good =
        bytes != NULL && load_be32(bytes + INDEX_CHECKSUM_AT) ==
                             checksum_at(number * INDEX_ENTRY_SIZE, bytes, INDEX_CHECKSUM_AT);
    if (is_good)
        *entry =
            (struct index_entry){{load_be64(bytes), load_be64(bytes + 8)}, load_be64(bytes + 16)};
    window_free(&file);
    return is_good;
}

/* Finds the last entry that the seek would pass, and returns how many there are up to it. An entry
 * that cannot be read counts as too far, so a damaged index is slow but never wrong. */
static int64_t search_index(struct file_cache *cache, struct segment *segment, struct seek seek,
                            struct index_entry *found)
{
    int64_t low = 0, high = segment->now.index_count;
    /* Most seeks end near the tail, whose entries are in memory. */
    int64_t middle = MIN(filed_index_count(segment), high - 1);

    *found = (struct index_entry){{segment->base_offset, 0}, NO_TIMESTAMP};
    for (; low < high; middle = low + (high - low) / 2) {
        struct index_entry entry;
        if (load_index_entry(cache, segment, middle, &entry) && entry.place.offset <= seek.offset &&
            entry.place.position <= seek.position && entry.earlier_timestamp < seek.timestamp) {
            *found = entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

int64_t segment_last_mark(struct window *window)
{
    int64_t position = window->end - SYNC_MARK_SIZE;
    const char *mark = position >= 0 ? window_at(window, position, SYNC_MARK_SIZE) : NULL;

    return mark != NULL ? sync_mark_load(mark, position) : -1;
}

bool segment_read_header(struct window *window, int64_t position, struct batch_header *header)
{
    const char *bytes = window_at(window, position, BATCH_HEADER_SIZE);

    if (bytes == NULL)
        return false;
    *header = batch_header_load(bytes);
    return batch_header_is_sane(header) && (int64_t)batch_size(header) <= window->end - position;
}

bool segment_read_batch(struct window *window, int64_t position, struct batch *batch)
{
    if (!segment_read_header(window, position, &batch->header))
        return false;
    batch->body.size = batch_size(&batch->header) - BATCH_HEADER_SIZE;
    batch->body.data = window_at(window, position + BATCH_HEADER_SIZE, batch->body.size);
    return batch->body.data != NULL && batch_is_intact(batch);
}

/* Frees the window, and says why a walk ended before `goal`, if it did. */
static int end_walk(struct window *window, int64_t reached, int64_t goal)
{
    window_free(window);
    return reached >= goal ? 0 : window->error != 0 ? window->error : -EBADMSG;
}

int segment_scan(struct window window, int64_t position, batch_visitor *visit, void *context)
{
    struct batch batch;

    while (segment_read_batch(&window, position, &batch)) {
        if (!visit(context, &batch)) {
            window_free(&window);
            return 1;
        }
        position += (int64_t)batch_size(&batch.header);
    }
    return end_walk(&window, position, window.end);
}

static struct window header_window(struct file_cache *cache, struct segment *segment)
{
    return log_file_window(cache, &segment->data, segment->now.size,
                           INDEX_INTERVAL + BATCH_HEADER_SIZE);
}

int segment_seek(struct file_cache *cache, struct segment *segment, struct seek seek,
                 struct place *place)
{
    struct index_entry entry;
    struct batch_header header;

    search_index(cache, segment, seek, &entry);
    int64_t position = MAX(place->position, entry.place.position);
    struct window window = header_window(cache, segment);
    while (segment_read_header(&window, position, &header)) {
        int64_t end = position + (int64_t)batch_size(&header);
        if (batch_last_offset(&header) >= seek.offset || end > seek.position ||
            (header.max_timestamp >= seek.timestamp && seek.timestamp != INT64_MAX)) {
            *place = (struct place){header.base_offset, position};
            return end_walk(&window, position, position);
        }
        position = end;
    }
    *place = (struct place){segment->now.end_offset, segment->now.size};
    return end_walk(&window, position, window.end);
}

int segment_summarize(struct file_cache *cache, struct segment *segment, struct place end,
                      struct summary *summary)
{
    struct index_entry entry;
    struct batch_header header;

    *summary = segment->now;
    summary->size = end.position;
    summary->end_offset = end.offset;
    summary->index_count =
        search_index(cache, segment, (struct seek){INT64_MAX, end.position - 1, INT64_MAX}, &entry);
    summary->last_indexed = entry.place.position;
    summary->max_timestamp = entry.earlier_timestamp;

    int64_t position = entry.place.position;
    struct window window = header_window(cache, segment);
    while (position < end.position && segment_read_header(&window, position, &header)) {
        summary->max_timestamp = MAX(summary->max_timestamp, header.max_timestamp);
        position += (int64_t)batch_size(&header);
    }
    return end_walk(&window, position, end.position);
}

void segment_cut(struct segment *segment, const struct summary *summary)
{
    int64_t fresh_count = MAX(summary->index_count - filed_index_count(segment), 0);

    segment->fresh_index.size = (size_t)fresh_count * INDEX_ENTRY_SIZE;
    segment->now = *summary;
    segment->synced = MIN(segment->synced, summary->size);
    segment->is_sealed = true;
}
