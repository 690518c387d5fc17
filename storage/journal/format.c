#include "storage/journal/format.h"

#include <stdckdint.h>

#include "storage/sync_mark.h"

static const char MAGIC[16] = "muster journal\n";

constexpr int VERSION_AT = 16;
constexpr int MARK_AT = 20;

constexpr int PAYLOAD_CHECKSUM_AT = 4;
constexpr int SYNCED_AT = 8;
constexpr int HEADER_CHECKSUM_AT = 16;

/* A frame takes no more entries once it is this large. */
constexpr int FULL_FRAME_SIZE = 16 * 1024;

int journal_write_header(struct disk *disk, int fd, int64_t synced)
{
    char header[JOURNAL_HEADER_SIZE];

    memcpy(header, MAGIC, sizeof MAGIC);
    store_be32(header + VERSION_AT, FORMAT_VERSION);
    sync_mark_store(header + MARK_AT, MARK_AT, synced);
    return disk_write_bytes(disk, fd, 0, (struct bytes){header, sizeof header});
}

static void start_frame(struct frames *frames)
{
    frames->last_start = frames->bytes.size;
    buffer_extend(&frames->bytes, FRAME_HEADER_SIZE);
}

static void note_frame_size(struct frames *frames)
{
    store_be32(frames->bytes.data + frames->last_start,
               (int32_t)(frames->bytes.size - frames->last_start - FRAME_HEADER_SIZE));
}

void frames_add(struct frames *frames, const struct journal_entry *entries, size_t count)
{
    if (frames->bytes.size == 0 || frames->bytes.size - frames->last_start >= FULL_FRAME_SIZE)
        start_frame(frames);
    for (const struct journal_entry *entry = entries; entry < entries + count; entry++) {
        char *header = buffer_extend(&frames->bytes, ENTRY_HEADER_SIZE);
        header[0] = (char)entry->type;
        store_be32(header + 1, (int32_t)entry->key.size);
        store_be32(header + 5, bytes_is_null(entry->value) ? -1 : (int32_t)entry->value.size);
        buffer_append(&frames->bytes, entry->key.data, entry->key.size);
        buffer_append(&frames->bytes, entry->value.data, entry->value.size);
    }
    note_frame_size(frames);
}

void frames_add_whole(struct frames *frames, struct bytes payload)
{
    start_frame(frames);
    buffer_append(&frames->bytes, payload.data, payload.size);
    note_frame_size(frames);
}

int frames_write(struct frames *frames, struct disk *disk, int fd, int64_t *position,
                 int64_t synced)
{
    for (size_t at = 0; at < frames->bytes.size;) {
        char *frame = frames->bytes.data + at;
        size_t size = (size_t)load_be32(frame);
        store_be32(frame + PAYLOAD_CHECKSUM_AT,
                   (int32_t)crc32c(0, frame + FRAME_HEADER_SIZE, size));
        store_be64(frame + SYNCED_AT, synced);
        store_be32(frame + HEADER_CHECKSUM_AT,
                   checksum_at(*position + (int64_t)at, frame, HEADER_CHECKSUM_AT));
        at += FRAME_HEADER_SIZE + size;
    }
    int error = disk_write_bytes(disk, fd, *position, buffer_bytes(&frames->bytes));
    if (error == 0) {
        *position += (int64_t)frames->bytes.size;
        frames->bytes.size = 0;
    }
    return error;
}

bool journal_next_entry(struct bytes *payload, struct journal_entry *entry)
{
    if (payload->size < ENTRY_HEADER_SIZE)
        return false;
    const char *key = payload->data + ENTRY_HEADER_SIZE;
    size_t key_size = (uint32_t)load_be32(payload->data + 1);
    int32_t value_size = load_be32(payload->data + 5);
    size_t size;

    if (ckd_add(&size, key_size, ENTRY_HEADER_SIZE + (int64_t)MAX(value_size, 0)) ||
        size > payload->size)
        return false;
    entry->type = (uint8_t)payload->data[0];
    entry->key = (struct bytes){key, key_size};
    entry->value = value_size < 0 ? NULL_BYTES : (struct bytes){key + key_size, (size_t)value_size};
    *payload = (struct bytes){payload->data + size, payload->size - size};
    return true;
}

enum journal_header journal_read_header(struct journal_reader *reader, const char *path,
                                        struct problem *problem)
{
    const char *header = window_at(&reader->file, 0, JOURNAL_HEADER_SIZE);

    if (header == NULL)
        return JOURNAL_HEADER_BAD;
    int32_t version = load_be32(header + VERSION_AT);
    reader->synced = MAX(sync_mark_load(header + MARK_AT, MARK_AT), 0);
    if (memcmp(header, MAGIC, sizeof MAGIC) != 0 || version < 1)
        return JOURNAL_HEADER_BAD;
    if (version > FORMAT_VERSION) {
        problem_set(problem,
                    "%s has format version %d, and this muster reads up to version %d; use a "
                    "newer muster, or another --data-dir",
                    path, version, FORMAT_VERSION);
        return JOURNAL_HEADER_NEWER;
    }
    reader->position = JOURNAL_HEADER_SIZE;
    return JOURNAL_HEADER_GOOD;
}

bool journal_read_frame(struct journal_reader *reader, struct bytes *payload)
{
    const char *frame = window_at(&reader->file, reader->position, FRAME_HEADER_SIZE);

    if (frame == NULL || load_be32(frame) <= 0 ||
        load_be32(frame + HEADER_CHECKSUM_AT) !=
            checksum_at(reader->position, frame, HEADER_CHECKSUM_AT))
        return false;
    size_t size = (size_t)load_be32(frame);
    reader->synced = MAX(reader->synced, load_be64(frame + SYNCED_AT));

    frame = window_at(&reader->file, reader->position, FRAME_HEADER_SIZE + size);
    if (frame == NULL || (uint32_t)load_be32(frame + PAYLOAD_CHECKSUM_AT) !=
                             crc32c(0, frame + FRAME_HEADER_SIZE, size))
        return false;
    *payload = (struct bytes){frame + FRAME_HEADER_SIZE, size};
    reader->position += FRAME_HEADER_SIZE + (int64_t)size;
    return true;
}

bool journal_find_frame(struct journal_reader *reader)
{
    struct bytes payload;

    for (; reader->position < reader->file.end && reader->file.error == 0; reader->position++) {
        int64_t start = reader->position;
        if (journal_read_frame(reader, &payload)) {
            reader->position = start;
            return true;
        }
    }
    return false;
}
