/* What the journal and the record logs share of the data directory. Private to storage. */
#pragma once

#include "storage/data_dir.h"
#include "storage/window.h"

#define JOURNAL_NAME "muster.journal"
#define RESERVE_NAME JOURNAL_NAME ".reserve"
#define LOGS_NAME "logs"

struct data_dir {
    struct data_dir_options options; /* Its path is our own copy. */
    int lock;

    bool has_logs;    /* Whether the folder of record logs exists. */
    bool is_refusing; /* Whether the last write failed. */
    bool has_halted;  /* After a failed sync or recovery: nothing more is written. */
    bool was_emptied;
    struct journal *journal;
    struct storage_counts counts;
};

/* Paths that are owned, each on the heap. A zeroed list is empty. */
struct paths {
    struct buffer pointers;
};

void paths_add(struct paths *paths, char *path);
/* Leaves the list empty. */
void paths_free(struct paths *paths);

static inline char *const *paths_items(const struct paths *paths)
{
    return (char *const *)paths->pointers.data;
}

static inline size_t paths_count(const struct paths *paths)
{
    return paths->pointers.size / sizeof(char *);
}

/* Adds the path of each entry of a directory. */
[[nodiscard]] int paths_list(struct paths *paths, struct disk *disk, const char *directory);

/* Safe on any thread. */
[[nodiscard]] int directory_sync(const struct data_dir *dir, const struct paths *paths);
/* Adds what must be synced for the journal's name to be durable. */
void directory_add_own_paths(const struct data_dir *dir, struct paths *paths);

void directory_warn(const struct data_dir *dir, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes each write's result and returns it. Warns when writes start to fail, and when they stop. */
int directory_note_write(struct data_dir *dir, int error);
void directory_halt(struct data_dir *dir, const char *what, int error);

/* Moves a file's bytes from `position` on to a side file, durably, and warns. */
[[nodiscard]] bool directory_set_aside(const struct data_dir *dir, const char *path,
                                       struct window *file, int64_t position,
                                       struct problem *problem);
/* Both return false. */
bool directory_damaged(const struct data_dir *dir, const char *path, int64_t position,
                       struct problem *problem);
bool directory_problem(struct problem *problem, const char *verb, const char *path, int error);
