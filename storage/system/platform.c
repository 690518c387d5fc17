#include "storage/system/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "protocol/support/memory.h"

static int64_t physical_memory(void)
{
    return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

#ifdef __APPLE__

/* Here fsync() stops at the drive's cache. It is the best that a network file system offers. */
int platform_sync(int fd)
{
    int result = fcntl(fd, F_FULLFSYNC);

    return result != 0 && errno == ENOTSUP ? fsync(fd) : result;
}

/* sync() would not wait. */
int platform_sync_all(int fd)
{
    errno = fsync_volume_np(fd, SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT);
    return errno != 0 ? -1 : platform_sync(fd);
}

#else

int platform_sync(int fd)
{
    return fdatasync(fd);
}

int platform_sync_all(int fd)
{
    return syncfs(fd);
}

#endif

#ifndef MUSTER_PORTABLE

/* Linux 5.14 has it, and musl does not name it. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

void platform_start_writing(int fd)
{
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

/* The number after `label` in a small file, times `unit`, or INT64_MAX if there is none. */
static int64_t read_limit(const char *path, const char *label, int64_t unit)
{
    char text[512] = "";
    FILE *file = fopen(path, "re");

    if (file == NULL)
        return INT64_MAX;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *found = strstr(text, label);
    int64_t number = found != NULL ? strtoll(found + strlen(label), NULL, 10) : 0;
    return number > 0 ? number * unit : INT64_MAX;
}

int64_t platform_available_memory(void)
{
    const int64_t limits[] = {
        read_limit("/proc/meminfo", "MemAvailable:", 1024),
        read_limit("/sys/fs/cgroup/memory.max", "", 1),
        read_limit("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", 1),
    };
    int64_t available = physical_memory();

    for (size_t i = 0; i < COUNT_OF(limits); i++)
        available = MIN(available, limits[i]);
    return available;
}

/* Page faults would cost more than copying the records in. The front keeps small pages, so that a
 * mapping that is barely used stays small. */
static void prefer_huge_pages(char *start, size_t size)
{
    const size_t front = 2 << 20;

    if (size > front)
        madvise(start + front, size - front, MADV_HUGEPAGE);
}

void platform_touch(void *start, size_t size)
{
    madvise(start, size, MADV_POPULATE_WRITE);
}

#else

void platform_start_writing(int fd)
{
}

int64_t platform_available_memory(void)
{
    return physical_memory();
}

static void prefer_huge_pages(char *start, size_t size)
{
}

void platform_touch(void *start, size_t size)
{
}

#endif

void *platform_map(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (start == MAP_FAILED)
        return NULL;
    prefer_huge_pages(start, size);
    return start;
}

void platform_unmap(void *start, size_t size)
{
    munmap(start, size);
}
