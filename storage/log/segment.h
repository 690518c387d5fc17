/* One run of a log's batches, with a sparse index by offset, position and time. */
#pragma once

#include "storage/log.h"
#include "storage/log/catalog.h"
#include "storage/log/file.h"

struct segment {
    int64_t number; /* Unique in the data directory. It names the files. */
    int64_t base_offset;
    int64_t created_ms;
    struct summary now;
    struct summary checked; /* As the journal has it. */
    int64_t synced;
    bool is_sealed;
    struct log_file data;
    struct log_file index;
    struct buffer fresh_index; /* The entries after those in the file. In memory, all of them. */
};

/* `directory` is NULL in memory. No file is touched. */
struct segment *segment_new(const char *directory, struct log_id log, int64_t number,
                            int64_t base_offset, int64_t created_ms);
void segment_free(struct file_cache *cache, struct segment *segment);
/* Of a segment with no batches. */
struct summary segment_empty_summary(int64_t base_offset, int64_t created_ms);
struct listing segment_listing(const struct segment *segment, struct log_id log,
                               const struct summary *checked);

[[nodiscard]] int segment_append(struct file_cache *cache, struct segment *segment,
                                 const struct batch *batch);
/* Accounts for a batch that lies at the end of the segment's data. */
void segment_note_batch(struct segment *segment, const struct batch_header *header);
/* Writes the fresh entries of the index to its file: all of them, or only once there are many. */
[[nodiscard]] int segment_write_index(struct file_cache *cache, struct segment *segment);
void segment_spill_index(struct file_cache *cache, struct segment *segment);
/* Whether the index file is as long as `checked` says. */
bool segment_has_index(struct disk *disk, const struct segment *segment);

/* A seek stops at the first batch that reaches the offset, ends after the position, or has a max
 * timestamp of at least the timestamp. */
struct seek {
    int64_t offset;
    int64_t position;
    int64_t timestamp;
};

/* A boundary between batches. The next batch, if any, starts at `offset` or later. */
struct place {
    int64_t offset;
    int64_t position;
};

static inline struct seek seek_offset(int64_t offset)
{
    return (struct seek){offset, INT64_MAX, INT64_MAX};
}

/* Moves *place forward to where the seek stops, or to the end. */
[[nodiscard]] int segment_seek(struct file_cache *cache, struct segment *segment, struct seek seek,
                               struct place *place);
/* What segment->now would be if the segment ended at `end`. */
[[nodiscard]] int segment_summarize(struct file_cache *cache, struct segment *segment,
                                    struct place end, struct summary *summary);
/* Makes that so, and seals the segment. Its file stays as it is, for the extents into it. */
void segment_cut(struct segment *segment, const struct summary *summary);

/* The mark at the end of a segment's file, or -1. */
int64_t segment_last_mark(struct window *window);
/* Both fail unless the whole batch lies within the window; the second checks its CRC too. */
[[nodiscard]] bool segment_read_header(struct window *window, int64_t position,
                                       struct batch_header *header);
[[nodiscard]] bool segment_read_batch(struct window *window, int64_t position, struct batch *batch);
/* Visits the batches from `position` to the window's end, and frees the window. Gives 1 if the
 * visitor stopped it. */
[[nodiscard]] int segment_scan(struct window window, int64_t position, batch_visitor *visit,
                               void *context);
