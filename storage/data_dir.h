/* The data directory: locked by one process, and holding the journal and the record logs. */
#pragma once

#include "storage/disk.h"
#include "storage/executor.h"
#include "storage/journal.h"

struct data_dir;

/* The disk, the executor and the context must outlive the directory. */
struct data_dir_options {
    const char *path;
    struct disk *disk;
    struct executor *executor;
    bool fsync;
    int64_t compaction_bytes; /* The journal is left alone while it is smaller than this. */
    /* Takes a line for the log, on the loop: a torn tail set aside, a full disk. */
    void (*warn)(void *context, const char *line);
    void *context;
};

/* Creates the directory if it is missing. Returns NULL if it is in use, holds someone else's files,
 * or has a newer format. */
[[nodiscard]] struct data_dir *data_dir_open(const struct data_dir_options *options,
                                             struct problem *problem);

/* The same journal until data_dir_close(). */
struct journal *data_dir_journal(const struct data_dir *dir);

/* Since the directory was opened. A sync of the record logs can cover many files. */
struct storage_counts {
    uint64_t journal_syncs;
    uint64_t journal_compactions;
    uint64_t journal_bytes; /* Its size now. */
    uint64_t log_syncs;
    uint64_t log_checkpoints;
    uint64_t log_rewrites;
};
struct storage_counts data_dir_counts(const struct data_dir *dir);

/* Forgets everything, durably and all at once. Free the record logs first, and replay the journal
 * again afterwards, as after data_dir_open(). */
[[nodiscard]] bool data_dir_empty(struct data_dir *dir, struct problem *problem);

/* A clean stop: drains the executor and syncs. Free the record logs first. Accepts NULL. */
void data_dir_close(struct data_dir *dir);
