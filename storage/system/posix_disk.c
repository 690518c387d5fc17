#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/disk.h"
#include "storage/system/platform.h"

/* Past this many files, one sync of the file system is quicker than one for each. */
constexpr int MOST_SEPARATE_SYNCS = 16;

static int checked(int result)
{
    return result < 0 ? -errno : result;
}

static int posix_open(struct disk *disk, const char *path, enum disk_access access)
{
    static const int flags[] = {
        [DISK_READ] = O_RDONLY,
        [DISK_WRITE] = O_RDWR,
        [DISK_REPLACE] = O_RDWR | O_CREAT | O_TRUNC,
    };

    return checked(open(path, flags[access] | O_CLOEXEC, 0600));
}

static int posix_lock_directory(struct disk *disk, const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd < 0)
        return -errno;
    int error = checked(flock(fd, LOCK_EX | LOCK_NB));
    if (error != 0)
        close(fd);
    return error != 0 ? error : fd;
}

static void posix_close_file(struct disk *disk, int fd)
{
    close(fd);
}

static int posix_read(struct disk *disk, int fd, int64_t position, void *into, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(fd, (char *)into + done, size - done, position + (int64_t)done);
        if (count <= 0)
            return count < 0 ? -errno : -ENODATA;
        done += (size_t)count;
    }
    return 0;
}

static int posix_write(struct disk *disk, int fd, int64_t position, const struct iovec *parts,
                       int count)
{
    ssize_t written = pwritev(fd, parts, count, position);
    int64_t reached = position + written;

    /* After a short write, going on either finishes it or yields the reason. */
    for (int i = 0; i < count && written >= 0; i++) {
        int64_t part_end = position + (int64_t)parts[i].iov_len;
        while (reached < part_end && written >= 0) {
            written = pwrite(fd, (const char *)parts[i].iov_base + (reached - position),
                             (size_t)(part_end - reached), reached);
            reached += written;
        }
        position = part_end;
    }
    return written < 0 ? -errno : 0;
}

static int posix_truncate(struct disk *disk, int fd, int64_t size)
{
    return checked(ftruncate(fd, size));
}

static int posix_sync(struct disk *disk, int fd)
{
    return checked(platform_sync(fd));
}

/* Some shared folders cannot sync a directory, and there is then nothing more to ask for. */
static int sync_file_or_directory(struct disk *disk, int fd)
{
    struct stat status;
    int error = posix_sync(disk, fd);
    bool is_unsupported = error == -EINVAL || error == -ENOTSUP;

    return is_unsupported && fstat(fd, &status) == 0 && S_ISDIR(status.st_mode) ? 0 : error;
}

static int posix_sync_paths(struct disk *disk, int lock, char *const *paths, size_t count)
{
    int fds[MOST_SEPARATE_SYNCS];
    size_t opened = 0;
    bool separately = count <= MOST_SEPARATE_SYNCS;

    for (size_t i = 0; i < count && separately; i++) {
        int fd = posix_open(disk, paths[i], DISK_READ);
        if (fd >= 0)
            fds[opened++] = fd;
        else if (fd != -ENOENT)
            separately = false;
    }
    for (size_t i = 0; i < opened && opened > 1; i++)
        platform_start_writing(fds[i]);

    int error = separately ? 0 : checked(platform_sync_all(lock));
    for (size_t i = 0; i < opened; i++) {
        if (separately && error == 0)
            error = sync_file_or_directory(disk, fds[i]);
        close(fds[i]);
    }
    return error;
}

static int64_t posix_size(struct disk *disk, const char *path)
{
    struct stat status;

    return stat(path, &status) < 0 ? -errno : status.st_size;
}

static int posix_list(struct disk *disk, const char *path, disk_name_visitor *visit, void *context)
{
    DIR *directory = opendir(path);

    if (directory == NULL)
        return -errno;
    for (struct dirent *entry; (entry = readdir(directory)) != NULL;) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(context, entry->d_name);
    }
    return checked(closedir(directory));
}

static int posix_make_directory(struct disk *disk, const char *path)
{
    return checked(mkdir(path, 0700));
}

static int posix_rename(struct disk *disk, const char *from, const char *to)
{
    return checked(rename(from, to));
}

static int posix_remove(struct disk *disk, const char *path)
{
    return checked(remove(path));
}

struct disk posix_disk(void)
{
    return (struct disk){
        .open = posix_open,
        .lock_directory = posix_lock_directory,
        .close = posix_close_file,
        .read = posix_read,
        .write = posix_write,
        .truncate = posix_truncate,
        .sync = posix_sync,
        .sync_paths = posix_sync_paths,
        .size = posix_size,
        .list = posix_list,
        .make_directory = posix_make_directory,
        .rename = posix_rename,
        .remove = posix_remove,
    };
}
