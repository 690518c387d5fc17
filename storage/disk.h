/* The files that storage is handed: real ones in the server, a model in the simulation. */
#pragma once

#include <errno.h>
#include <sys/uio.h>

#include "protocol/support/bytes.h"

enum disk_access {
    DISK_READ,
    DISK_WRITE,   /* An existing file, for reading too. */
    DISK_REPLACE, /* The same, but created or emptied first. */
};

typedef void disk_name_visitor(void *context, const char *name);

/* Any thread may call these. Each gives -errno on failure. */
struct disk {
    /* Both give a descriptor. A lock lasts until close(); one that is taken gives -EWOULDBLOCK. */
    int (*open)(struct disk *disk, const char *path, enum disk_access access);
    int (*lock_directory)(struct disk *disk, const char *path);
    void (*close)(struct disk *disk, int fd);

    /* Transfers everything or fails; a failed write may have written a part. */
    int (*read)(struct disk *disk, int fd, int64_t position, void *into, size_t size);
    int (*write)(struct disk *disk, int fd, int64_t position, const struct iovec *parts, int count);
    int (*truncate)(struct disk *disk, int fd, int64_t size);

    /* Makes a file's contents durable, but not its name: for that, sync its directory. */
    int (*sync)(struct disk *disk, int fd);
    /* Syncs files and directories, passing over those that are gone. `lock` is a descriptor on the
     * same file system, which lets this succeed when the process can open no more files. */
    int (*sync_paths)(struct disk *disk, int lock, char *const *paths, size_t count);

    int64_t (*size)(struct disk *disk, const char *path);
    int (*list)(struct disk *disk, const char *path, disk_name_visitor *visit, void *context);
    int (*make_directory)(struct disk *disk, const char *path);
    int (*rename)(struct disk *disk, const char *from, const char *to);
    /* A file, or an empty directory. */
    int (*remove)(struct disk *disk, const char *path);
};

/* The machine's own files. It holds no state, and needs no freeing. */
struct disk posix_disk(void);

static inline int disk_write_bytes(struct disk *disk, int fd, int64_t position, struct bytes bytes)
{
    return disk->write(disk, fd, position, &(struct iovec){(void *)bytes.data, bytes.size}, 1);
}

static inline bool disk_lacks_room(int error)
{
    return error == -ENOSPC || error == -EDQUOT;
}
