/* The journal file's bytes, as docs/storage.md gives them. Safe on any thread. */
#pragma once

#include "storage/journal.h"
#include "storage/window.h"

/* Of the whole data directory. */
constexpr int FORMAT_VERSION = 1;
constexpr int JOURNAL_HEADER_SIZE = 32;
constexpr int FRAME_HEADER_SIZE = 20;
constexpr int ENTRY_HEADER_SIZE = 9;

enum journal_header {
    JOURNAL_HEADER_GOOD,
    JOURNAL_HEADER_BAD,
    JOURNAL_HEADER_NEWER, /* Comes with a problem. */
};

[[nodiscard]] int journal_write_header(struct disk *disk, int fd, int64_t synced);

/* Frames on their way to a file. Zeroed is empty. */
struct frames {
    struct buffer bytes;
    size_t last_start;
};

/* Adds entries to one frame, which recovers whole or not at all. */
void frames_add(struct frames *frames, const struct journal_entry *entries, size_t count);
/* Adds a frame with exactly this payload. */
void frames_add_whole(struct frames *frames, struct bytes payload);
/* On success, empties `frames` and moves *position past them. */
[[nodiscard]] int frames_write(struct frames *frames, struct disk *disk, int fd, int64_t *position,
                               int64_t synced);

static inline size_t journal_entry_size(const struct journal_entry *entry)
{
    return ENTRY_HEADER_SIZE + entry->key.size + entry->value.size;
}

/* Takes the next entry off the front of a frame's payload. */
bool journal_next_entry(struct bytes *payload, struct journal_entry *entry);

/* Set up `file` and zero the rest. A failed read shows in file.error. */
struct journal_reader {
    struct window file;
    int64_t position;
    int64_t synced; /* The highest mark so far. */
};

/* Steps past a good header. */
enum journal_header journal_read_header(struct journal_reader *reader, const char *path,
                                        struct problem *problem);
/* Lends the payload of the frame at the position and steps past it, if that frame is intact. */
bool journal_read_frame(struct journal_reader *reader, struct bytes *payload);
/* Steps to the next intact frame, or to the end, where it returns false. */
bool journal_find_frame(struct journal_reader *reader);
