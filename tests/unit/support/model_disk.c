#include "tests/unit/support/model_disk.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#include "protocol/support/map.h"

enum {
    /* Far smaller than a real one, so that small records tear too. */
    SECTOR_SIZE = 64,
    /* No real descriptor, in case one is ever passed to the kernel. */
    FIRST_DESCRIPTOR = 1 << 20,
};

struct inode {
    bool is_directory;
    struct buffer data;
    struct buffer synced;
    size_t changed_from; /* Below this, the two agree. */
    struct inode *next;
};

/* Either inode is NULL where the name does not exist. */
struct name {
    char *path;
    struct inode *inode;
    struct inode *synced;
    struct name *prev, *next;
};

static struct model_disk *model_of(struct disk *disk)
{
    return CONTAINER_OF(disk, struct model_disk, disk);
}

static size_t used_bytes(const struct model_disk *model)
{
    size_t used = 0;

    for (const struct name *name = model->names; name != NULL; name = name->next)
        used += name->inode != NULL ? name->inode->data.size : 0;
    return used;
}

static size_t free_bytes(const struct model_disk *model)
{
    return model->is_full ? model->capacity - MIN(used_bytes(model), model->capacity) : INT32_MAX;
}

static bool has_ended_before_change(struct model_disk *model)
{
    if (!model->is_full || model->capacity == 0)
        model->capacity = model->is_full ? used_bytes(model) : 0;
    if (model->changes_until_end > 0 && --model->changes_until_end == 0)
        model->has_ended = true;
    return model->has_ended;
}

static struct bytes parent_of(struct bytes path)
{
    return (struct bytes){path.data,
                          (size_t)((char *)memrchr(path.data, '/', path.size) - path.data)};
}

/* Resolves any "/.." at the end. The root comes out empty. */
static struct bytes resolve(struct bytes path)
{
    if (path.size > 3 && memcmp(path.data + path.size - 3, "/..", 3) == 0)
        return parent_of(resolve(parent_of(path)));
    return path;
}

static struct name *find_name(struct model_disk *model, struct bytes path)
{
    struct name *name;

    DL_FOREACH (model->names, name) {
        if (bytes_equal(bytes_of(name->path), path))
            break;
    }
    return name;
}

static struct inode *find_inode(struct model_disk *model, struct bytes path)
{
    struct name *name = find_name(model, path);

    return name != NULL ? name->inode : NULL;
}

static bool is_inside(const struct name *name, struct bytes directory)
{
    return bytes_equal(parent_of(bytes_of(name->path)), directory);
}

static bool has_parent(struct model_disk *model, const char *path)
{
    struct bytes parent = parent_of(bytes_of(path));

    return parent.size == 0 || find_inode(model, parent) != NULL;
}

static void link_name(struct model_disk *model, const char *path, struct inode *inode)
{
    struct name *name = find_name(model, bytes_of(path));

    if (name == NULL) {
        name = xcalloc(1, sizeof *name);
        name->path = xstrdup(path);
        DL_APPEND(model->names, name);
    }
    name->inode = inode;
}

static int create(struct model_disk *model, const char *path, bool is_directory)
{
    if (has_ended_before_change(model))
        return -EIO;
    if (!has_parent(model, path))
        return -ENOENT;
    if (find_inode(model, bytes_of(path)) != NULL)
        return -EEXIST;
    if (free_bytes(model) == 0)
        return -ENOSPC;
    struct inode *inode = xcalloc(1, sizeof *inode);
    inode->is_directory = is_directory;
    LL_PREPEND(model->inodes, inode);
    link_name(model, path, inode);
    return 0;
}

static void resize(struct buffer *buffer, size_t size)
{
    size_t extra = size - MIN(size, buffer->size);

    memset(buffer_extend(buffer, extra), 0, extra);
    buffer->size = size;
}

static struct inode **descriptor(struct disk *disk, int fd)
{
    return (struct inode **)model_of(disk)->descriptors.data + (fd - FIRST_DESCRIPTOR);
}

static int model_truncate(struct disk *disk, int fd, int64_t size)
{
    struct inode *inode = *descriptor(disk, fd);

    if (has_ended_before_change(model_of(disk)))
        return -EIO;
    inode->changed_from = MIN(inode->changed_from, (size_t)size);
    resize(&inode->data, (size_t)size);
    return 0;
}

static int model_open(struct disk *disk, const char *path, enum disk_access access)
{
    struct model_disk *model = model_of(disk);
    int error = access == DISK_REPLACE ? create(model, path, false) : 0;
    struct inode *inode = find_inode(model, bytes_of(path));
    int fd = FIRST_DESCRIPTOR + (int)(model->descriptors.size / sizeof inode);

    if (model->has_ended || inode == NULL)
        return model->has_ended ? -EIO : error != 0 ? error : -ENOENT;
    buffer_append(&model->descriptors, &inode, sizeof inode);
    model->open_count++;
    if (error == -EEXIST)
        model_truncate(disk, fd, 0);
    return fd;
}

static int model_lock_directory(struct disk *disk, const char *path)
{
    if (model_of(disk)->is_locked)
        return -EWOULDBLOCK;
    int fd = model_open(disk, path, DISK_READ);
    model_of(disk)->is_locked = fd >= 0;
    return fd;
}

static void model_close(struct disk *disk, int fd)
{
    if ((*descriptor(disk, fd))->is_directory)
        model_of(disk)->is_locked = false;
    *descriptor(disk, fd) = NULL;
    model_of(disk)->open_count--;
}

static int model_read(struct disk *disk, int fd, int64_t position, void *into, size_t size)
{
    const struct buffer *data = &(*descriptor(disk, fd))->data;

    if ((size_t)position + size > data->size)
        return -ENODATA;
    memcpy(into, buffer_bytes(data).data + position, size);
    model_of(disk)->bytes_read += (int64_t)size;
    return 0;
}

static int model_write(struct disk *disk, int fd, int64_t position, const struct iovec *parts,
                       int count)
{
    struct model_disk *model = model_of(disk);
    struct inode *inode = *descriptor(disk, fd);
    size_t at = (size_t)position, end = at;
    int error = 0;

    if (model->has_ended)
        return -EIO;
    for (int i = 0; i < count; i++)
        end += parts[i].iov_len;
    if (has_ended_before_change(model) || model->failing_writes > 0) {
        model->failing_writes -= model->failing_writes > 0;
        end = at + random_below(model->random, end - at + 1);
        error = -EIO;
    }
    if (end > inode->data.size + free_bytes(model)) {
        end = inode->data.size + free_bytes(model);
        error = -ENOSPC;
    }
    inode->changed_from = MIN(inode->changed_from, at);
    resize(&inode->data, MAX(end, inode->data.size));
    for (int i = 0; at < end; at += parts[i++].iov_len) {
        if (parts[i].iov_len > 0)
            memcpy(inode->data.data + at, parts[i].iov_base, MIN(parts[i].iov_len, end - at));
    }
    return error;
}

static int begin_sync(struct model_disk *model)
{
    if (has_ended_before_change(model))
        return -EIO;
    if (model->failing_syncs > 0) {
        model->failing_syncs--;
        return -EIO;
    }
    model->sync_count++;
    return 0;
}

static void sync_contents(struct inode *inode)
{
    size_t from = MIN(inode->changed_from, MIN(inode->synced.size, inode->data.size));

    inode->synced.size = from;
    buffer_append(&inode->synced, buffer_bytes(&inode->data).data + from, inode->data.size - from);
    inode->changed_from = inode->data.size;
}

static int model_sync(struct disk *disk, int fd)
{
    int error = begin_sync(model_of(disk));

    if (error == 0)
        sync_contents(*descriptor(disk, fd));
    return error;
}

static int model_sync_paths(struct disk *disk, int lock, char *const *paths, size_t count)
{
    struct model_disk *model = model_of(disk);
    struct name *name;

    for (size_t i = 0; i < count; i++) {
        struct bytes path = resolve(bytes_of(paths[i]));
        struct inode *inode = find_inode(model, path);
        int error = begin_sync(model);
        if (error != 0)
            return error;
        if (inode != NULL && !inode->is_directory) {
            sync_contents(inode);
            continue;
        }
        DL_FOREACH (model->names, name) {
            if (is_inside(name, path))
                name->synced = name->inode;
        }
    }
    return 0;
}

static int64_t model_size(struct disk *disk, const char *path)
{
    struct inode *inode = find_inode(model_of(disk), bytes_of(path));

    return inode != NULL ? (int64_t)inode->data.size : -ENOENT;
}

static int model_list(struct disk *disk, const char *path, disk_name_visitor *visit, void *context)
{
    struct name *name;

    if (find_inode(model_of(disk), bytes_of(path)) == NULL)
        return -ENOENT;
    DL_FOREACH (model_of(disk)->names, name) {
        if (name->inode != NULL && is_inside(name, bytes_of(path)))
            visit(context, strrchr(name->path, '/') + 1);
    }
    return 0;
}

static int model_make_directory(struct disk *disk, const char *path)
{
    return create(model_of(disk), path, true);
}

static int model_rename(struct disk *disk, const char *from, const char *to)
{
    struct name *name = find_name(model_of(disk), bytes_of(from));

    if (has_ended_before_change(model_of(disk)))
        return -EIO;
    if (name == NULL || name->inode == NULL)
        return -ENOENT;
    link_name(model_of(disk), to, name->inode);
    name->inode = NULL;
    return 0;
}

static void count_name(void *context, const char *name)
{
    ++*(int *)context;
}

static int model_remove(struct disk *disk, const char *path)
{
    int children = 0;

    if (has_ended_before_change(model_of(disk)))
        return -EIO;
    int error = model_list(disk, path, count_name, &children);
    if (error != 0 || children > 0)
        return error != 0 ? error : -ENOTEMPTY;
    link_name(model_of(disk), path, NULL);
    return 0;
}

void model_disk_init(struct model_disk *model, struct random *random)
{
    *model = (struct model_disk){
        .random = random,
        .disk = {model_open, model_lock_directory, model_close, model_read, model_write,
                 model_truncate, model_sync, model_sync_paths, model_size, model_list,
                 model_make_directory, model_rename, model_remove},
    };
}

void model_disk_free(struct model_disk *model)
{
    struct name *name, *next_name;
    struct inode *inode, *next_inode;

    DL_FOREACH_SAFE (model->names, name, next_name) {
        free(name->path);
        free(name);
    }
    LL_FOREACH_SAFE (model->inodes, inode, next_inode) {
        buffer_free(&inode->data);
        buffer_free(&inode->synced);
        free(inode);
    }
    buffer_free(&model->descriptors);
}

void model_disk_restart(struct model_disk *model)
{
    assert(model->open_count == 0);
    model->descriptors.size = 0;
    model->is_full = model->has_ended = false;
    model->failing_writes = model->failing_syncs = model->changes_until_end = 0;
}

static void tear(struct inode *inode, struct random *random)
{
    size_t old_size = inode->synced.size, new_size = inode->data.size;
    size_t between =
        old_size < new_size ? old_size + random_below(random, new_size - old_size) : old_size;
    size_t size = (size_t[]){old_size, new_size, between}[random_below(random, 3)];
    uint64_t kept_in_four = random_below(random, 5);

    resize(&inode->synced, size);
    for (size_t at = inode->changed_from / SECTOR_SIZE * SECTOR_SIZE; at < MIN(size, new_size);
         at += SECTOR_SIZE) {
        if (random_below(random, 4) < kept_in_four)
            memcpy(inode->synced.data + at, inode->data.data + at,
                   MIN(SECTOR_SIZE, MIN(size, new_size) - at));
    }
    inode->data.size = 0;
    buffer_append(&inode->data, inode->synced.data, size);
    inode->changed_from = size;
}

void model_disk_cut_power(struct model_disk *model)
{
    struct inode *inode;
    struct name *name;

    model_disk_restart(model);
    LL_FOREACH (model->inodes, inode)
        tear(inode, model->random);
    /* A directory comes before what it holds. */
    DL_FOREACH (model->names, name) {
        if (random_below(model->random, 2) == 0)
            name->inode = name->synced;
        if (!has_parent(model, name->path))
            name->inode = NULL;
        name->synced = name->inode;
    }
}

struct buffer *model_disk_file(struct model_disk *model, const char *path)
{
    struct inode *inode = find_inode(model, bytes_of(path));

    return inode != NULL ? &inode->data : NULL;
}

static const struct name *next_ending_with(const struct name *name, const char *suffix)
{
    for (; name != NULL; name = name->next) {
        size_t size = strlen(name->path);
        if (name->inode != NULL && size >= strlen(suffix) &&
            strcmp(name->path + size - strlen(suffix), suffix) == 0)
            break;
    }
    return name;
}

const char *model_disk_find(struct model_disk *model, const char *suffix)
{
    const struct name *name = next_ending_with(model->names, suffix);

    return name != NULL ? name->path : NULL;
}

int model_disk_count(struct model_disk *model, const char *suffix)
{
    int count = 0;

    for (const struct name *name = next_ending_with(model->names, suffix); name != NULL;
         name = next_ending_with(name->next, suffix))
        count++;
    return count;
}
