/* The bytes of a segment or an index: a file behind a cache of descriptors, or a block of memory.
 */
#pragma once

#include "protocol/extent.h"
#include "storage/window.h"

/* Each thread needs its own. Set `disk`, or leave it NULL for memory, and zero the rest. */
struct file_cache {
    struct disk *disk;
    struct log_file *open; /* Least recently used first. */
    int open_count;
    struct pins *pins;
};

/* Owns its path, which is NULL in memory. */
struct log_file {
    char *path;
    bool exists; /* If not, the first write creates it. */
    struct handle *handle;
    struct log_file *prev, *next;
};

/* The most that a file in memory should be asked to hold, so that it never has to move. */
constexpr int MEMORY_FILE_SIZE = 64 << 20;

/* Closes every descriptor. The files can then be used through another cache. */
void file_cache_free(struct file_cache *cache);

/* In memory, this keeps only what lies before `position`. */
[[nodiscard]] int log_file_write(struct file_cache *cache, struct log_file *file, int64_t position,
                                 const struct iovec *parts, int count);
[[nodiscard]] int log_file_truncate(struct file_cache *cache, struct log_file *file, int64_t size);
/* A view of the first `size` bytes, valid until the cache is next used for another file. Failure
 * shows in its error. */
struct window log_file_window(struct file_cache *cache, struct log_file *file, int64_t size,
                              size_t read_ahead);
[[nodiscard]] int log_file_extent(struct file_cache *cache, struct log_file *file, int64_t position,
                                  size_t size, struct extent **extent);
/* A second file over the same bytes, for another thread's cache. Free it on this thread. */
struct log_file log_file_share(const struct log_file *file);
/* Leaves what is on disk. */
void log_file_free(struct file_cache *cache, struct log_file *file);
