/* A disk in memory that knows what was synced, fails on command, and can lose its power. */
#pragma once

#include "broker/base/random.h"
#include "protocol/support/buffer.h"
#include "storage/disk.h"

/* The root, "/", always exists. */
struct model_disk {
    struct disk disk;
    struct random *random;

    bool is_full;          /* Files can grow only by as much as others shrink from now on. */
    int failing_writes;    /* The next so many write a part, then fail. */
    int failing_syncs;     /* The next so many do nothing, and fail. */
    int changes_until_end; /* If positive: the process dies just before that change or sync. */
    bool has_ended;        /* From then on every call fails, until one of the two below. */

    size_t capacity; /* While it is full. */
    int64_t bytes_read;
    int sync_count;
    int open_count;
    bool is_locked;
    struct name *names;
    struct inode *inodes;
    struct buffer descriptors;
};

void model_disk_init(struct model_disk *model, struct random *random);
void model_disk_free(struct model_disk *model);

/* Close every descriptor before either. A new process finds all that the last one wrote. */
void model_disk_restart(struct model_disk *model);
/* Each sector, size and name that was not synced keeps its old state or its new one, by chance. */
void model_disk_cut_power(struct model_disk *model);

/* For a test to look at, or to damage. NULL if there is no such file. */
struct buffer *model_disk_file(struct model_disk *model, const char *path);
/* The path of the first file whose name ends so, or NULL; and how many there are. */
const char *model_disk_find(struct model_disk *model, const char *suffix);
int model_disk_count(struct model_disk *model, const char *suffix);
