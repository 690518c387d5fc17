#include "storage/log/file.h"

#include <errno.h>
#include <stdlib.h>

#include "protocol/support/map.h"
#include "storage/system/platform.h"

/* Together these leave most of the usual 1,024 descriptors to clients. */
constexpr int MOST_CACHED = 256;
constexpr int MOST_PINNED = 128;
/* Up to here, a copy costs less than a sendfile() of its own. */
constexpr int MOST_COPIED_SIZE = 32 * 1024;
constexpr int MOST_HEAP_SIZE = 256 * 1024;
constexpr int TOUCH_STEP = 128 * 1024;

/* How many descriptors extents keep open. Extents can outlive the cache, so this can too. */
struct pins {
    int count;
    bool is_orphan;
};

/* A descriptor or a block of memory, which lasts while a file or an extent holds it. */
struct handle {
    int holders;
    int extents;
    struct disk *disk;
    int fd;
    char *memory;
    size_t capacity;
    size_t touched; /* How much of a mapping has its pages. */
};

struct held_extent {
    struct extent extent;
    struct handle *handle; /* NULL for a copy. */
    struct pins *pins;
    char copy[];
};

static void release_handle(struct handle *handle)
{
    if (handle == NULL || --handle->holders > 0)
        return;
    if (handle->disk != NULL)
        handle->disk->close(handle->disk, handle->fd);
    else if (handle->capacity > MOST_HEAP_SIZE)
        platform_unmap(handle->memory, handle->capacity);
    else
        free(handle->memory);
    free(handle);
}

static void close_file(struct file_cache *cache, struct log_file *file)
{
    if (file->handle != NULL && file->path != NULL) {
        DL_DELETE(cache->open, file);
        cache->open_count--;
    }
    release_handle(file->handle);
    file->handle = NULL;
}

static void free_pins_if_unused(struct pins *pins)
{
    if (pins->is_orphan && pins->count == 0)
        free(pins);
}

void file_cache_free(struct file_cache *cache)
{
    while (cache->open != NULL)
        close_file(cache, cache->open);
    if (cache->pins != NULL) {
        cache->pins->is_orphan = true;
        free_pins_if_unused(cache->pins);
    }
    cache->pins = NULL;
}

static int open_or_create(struct disk *disk, struct log_file *file)
{
    int fd = disk->open(disk, file->path, file->exists ? DISK_WRITE : DISK_REPLACE);

    if (fd != -ENOENT || file->exists)
        return fd;
    char *folder = xstrdup(file->path);
    *strrchr(folder, '/') = '\0';
    int error = disk->make_directory(disk, folder);
    free(folder);
    return error != 0 ? error : disk->open(disk, file->path, DISK_REPLACE);
}

static int open_file(struct file_cache *cache, struct log_file *file)
{
    if (file->handle != NULL) {
        DL_DELETE(cache->open, file);
        DL_APPEND(cache->open, file);
        return 0;
    }
    if (cache->open_count >= MOST_CACHED)
        close_file(cache, cache->open);
    int fd = open_or_create(cache->disk, file);
    while (fd == -EMFILE && cache->open != NULL) {
        close_file(cache, cache->open);
        fd = open_or_create(cache->disk, file);
    }
    if (fd < 0)
        return fd;

    file->exists = true;
    file->handle = xmalloc(sizeof *file->handle);
    *file->handle = (struct handle){.holders = 1, .disk = cache->disk, .fd = fd};
    DL_APPEND(cache->open, file);
    cache->open_count++;
    return 0;
}

/* One call for many pages costs far less than a fault for each. */
static void touch_ahead(struct handle *handle, size_t end)
{
    if (handle->capacity <= MOST_HEAP_SIZE || end <= handle->touched)
        return;
    size_t touched = MIN((end / TOUCH_STEP + 1) * TOUCH_STEP, handle->capacity);
    platform_touch(handle->memory + handle->touched, touched - handle->touched);
    handle->touched = touched;
}

/* Extents may point into the old block, so it is copied and left to them. */
static int grow_memory(struct log_file *file, size_t kept, size_t needed)
{
    size_t capacity = MAX(needed, 2 * kept);

    if (capacity > MOST_HEAP_SIZE)
        capacity = MAX(capacity, MEMORY_FILE_SIZE);
    char *memory = capacity > MOST_HEAP_SIZE ? platform_map(capacity) : malloc(capacity);
    if (memory == NULL)
        return -ENOMEM;
    struct handle *handle = xmalloc(sizeof *handle);
    *handle = (struct handle){.holders = 1, .memory = memory, .capacity = capacity};
    touch_ahead(handle, needed);
    if (file->handle != NULL)
        memcpy(memory, file->handle->memory, kept);
    release_handle(file->handle);
    file->handle = handle;
    return 0;
}

static int write_memory(struct log_file *file, size_t position, const struct iovec *parts,
                        int count)
{
    size_t end = position;

    for (int i = 0; i < count; i++)
        end += parts[i].iov_len;
    if (file->handle == NULL || end > file->handle->capacity) {
        int error = grow_memory(file, position, MAX(end, 1));
        if (error != 0)
            return error;
    }
    touch_ahead(file->handle, end);
    for (int i = 0; i < count; position += parts[i++].iov_len) {
        if (parts[i].iov_len > 0)
            memcpy(file->handle->memory + position, parts[i].iov_base, parts[i].iov_len);
    }
    return 0;
}

int log_file_write(struct file_cache *cache, struct log_file *file, int64_t position,
                   const struct iovec *parts, int count)
{
    if (file->path == NULL)
        return write_memory(file, (size_t)position, parts, count);
    int error = open_file(cache, file);
    return error != 0 ? error
                      : cache->disk->write(cache->disk, file->handle->fd, position, parts, count);
}

int log_file_truncate(struct file_cache *cache, struct log_file *file, int64_t size)
{
    if (!file->exists)
        return 0;
    int error = open_file(cache, file);
    return error != 0 ? error : cache->disk->truncate(cache->disk, file->handle->fd, size);
}

struct window log_file_window(struct file_cache *cache, struct log_file *file, int64_t size,
                              size_t read_ahead)
{
    struct window window = {.end = size, .disk = cache->disk, .read_ahead = read_ahead};

    if (size > 0 && file->path != NULL)
        window.error = open_file(cache, file);
    if (file->handle != NULL) {
        window.fd = file->handle->fd;
        window.memory = file->handle->memory;
    }
    return window;
}

static int read_extent(const struct extent *extent, size_t skip, void *into, size_t size)
{
    if (extent->data != NULL) {
        memcpy(into, extent->data + skip, size);
        return 0;
    }
    struct disk *disk = CONTAINER_OF(extent, struct held_extent, extent)->handle->disk;
    return disk->read(disk, extent->fd, extent->position + (int64_t)skip, into, size);
}

static void release_extent(struct extent *extent)
{
    struct held_extent *held = CONTAINER_OF(extent, struct held_extent, extent);

    if (held->pins != NULL && --held->handle->extents == 0) {
        held->pins->count--;
        free_pins_if_unused(held->pins);
    }
    release_handle(held->handle);
    free(held);
}

static struct held_extent *new_extent(size_t size, size_t room)
{
    struct held_extent *held = xmalloc(sizeof *held + room);

    *held = (struct held_extent){
        .extent = {.fd = -1, .size = size, .read = read_extent, .release = release_extent}};
    return held;
}

static int copy_extent(const struct handle *handle, int64_t position, size_t size,
                       struct extent **extent)
{
    struct held_extent *held = new_extent(size, size);
    int error = handle->disk->read(handle->disk, handle->fd, position, held->copy, size);

    if (error != 0) {
        free(held);
        return error;
    }
    held->extent.data = held->copy;
    *extent = &held->extent;
    return 0;
}

static bool may_pin(struct file_cache *cache, const struct handle *handle)
{
    if (cache->pins == NULL)
        cache->pins = xcalloc(1, sizeof *cache->pins);
    return handle->extents > 0 || cache->pins->count < MOST_PINNED;
}

int log_file_extent(struct file_cache *cache, struct log_file *file, int64_t position, size_t size,
                    struct extent **extent)
{
    int error = file->path != NULL ? open_file(cache, file) : 0;
    struct handle *handle = file->handle;

    if (error != 0)
        return error;
    if (handle->memory == NULL && (size <= MOST_COPIED_SIZE || !may_pin(cache, handle)))
        return copy_extent(handle, position, size, extent);

    struct held_extent *held = new_extent(size, 0);
    held->handle = handle;
    handle->holders++;
    if (handle->memory != NULL) {
        held->extent.data = handle->memory + position;
    } else {
        held->extent.fd = handle->fd;
        held->extent.position = position;
        held->pins = cache->pins;
        held->pins->count += handle->extents++ == 0;
    }
    *extent = &held->extent;
    return 0;
}

struct log_file log_file_share(const struct log_file *file)
{
    if (file->path != NULL)
        return (struct log_file){.path = xstrdup(file->path), .exists = true};
    if (file->handle != NULL)
        file->handle->holders++;
    return (struct log_file){.handle = file->handle};
}

void log_file_free(struct file_cache *cache, struct log_file *file)
{
    close_file(cache, file);
    free(file->path);
}
