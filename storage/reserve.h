/* Disk space held back in a file of zeroes, so that a full disk can still be freed: deleting takes
 * journal entries, and compacting the journal takes a copy of it. Private to storage. */
#pragma once

#include "storage/disk.h"

struct reserve {
    struct disk *disk;
    char *path;
    int fd; /* Negative until the file exists. */
    int64_t size;
};

/* Takes over the path, and the file that an earlier run left there. */
struct reserve reserve_open(struct disk *disk, char *path);
void reserve_close(struct reserve *reserve);

/* Grows it to at least `size`, and keeps what it got if that fails. Returns 0 or -errno. */
[[nodiscard]] int reserve_fill(struct reserve *reserve, int64_t size);
/* Gives all but `size` bytes back to the file system. Returns whether it gave any. */
bool reserve_shrink(struct reserve *reserve, int64_t size);

/* Extends a file of *size bytes to at least `end`, and further if there is room. */
[[nodiscard]] int reserve_extend_file(struct disk *disk, int fd, int64_t *size, int64_t end);
