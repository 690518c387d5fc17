#include "storage/reserve.h"

#include <stdlib.h>

#include "protocol/support/memory.h"

constexpr int64_t ZERO_BLOCK_SIZE = 4096;
constexpr int64_t LEAST_STEP = 2 * ZERO_BLOCK_SIZE;
constexpr int64_t MOST_STEP = 128 * ZERO_BLOCK_SIZE;

static int write_zeroes(struct disk *disk, int fd, int64_t *size, int64_t extra)
{
    char zeroes[ZERO_BLOCK_SIZE] = {};
    struct iovec parts[MOST_STEP / ZERO_BLOCK_SIZE];
    int count = 0;

    for (int64_t left = extra; left > 0; left -= ZERO_BLOCK_SIZE)
        parts[count++] = (struct iovec){zeroes, (size_t)MIN(left, ZERO_BLOCK_SIZE)};
    int error = disk->write(disk, fd, *size, parts, count);
    if (error == 0)
        *size += extra;
    return error;
}

/* Real zeroes, not fallocate(): a sync over blocks that were written before has no metadata to
 * commit, which makes it several times quicker. */
int reserve_extend_file(struct disk *disk, int fd, int64_t *size, int64_t end)
{
    int error = 0;

    while (*size < end && error == 0) {
        int64_t step = MIN(MAX(*size, LEAST_STEP), MOST_STEP);
        error = write_zeroes(disk, fd, size, step);
        if (disk_lacks_room(error) && end - *size < step)
            error = write_zeroes(disk, fd, size, end - *size);
    }
    return error;
}

struct reserve reserve_open(struct disk *disk, char *path)
{
    int fd = disk->open(disk, path, DISK_WRITE);

    return (struct reserve){disk, path, fd, fd >= 0 ? disk->size(disk, path) : 0};
}

void reserve_close(struct reserve *reserve)
{
    if (reserve->fd >= 0)
        reserve->disk->close(reserve->disk, reserve->fd);
    free(reserve->path);
}

int reserve_fill(struct reserve *reserve, int64_t size)
{
    struct disk *disk = reserve->disk;

    if (reserve->fd < 0)
        reserve->fd = disk->open(disk, reserve->path, DISK_REPLACE);
    if (reserve->fd < 0)
        return reserve->fd;
    int error = reserve_extend_file(disk, reserve->fd, &reserve->size, size);
    if (error != 0)
        reserve->size = MAX(reserve->size, disk->size(disk, reserve->path));
    return error;
}

bool reserve_shrink(struct reserve *reserve, int64_t size)
{
    size = MAX(size, 0);
    if (size >= reserve->size || reserve->disk->truncate(reserve->disk, reserve->fd, size) != 0)
        return false;
    reserve->size = size;
    return true;
}
