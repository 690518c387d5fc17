/* The journal's insides, shared by the files of this folder. */
#pragma once

#include "storage/journal/compaction.h"
#include "storage/journal/format.h"
#include "storage/journal/lifecycle.h"

struct journal_file {
    int fd;
    int64_t synced;   /* Goes into the marks. */
    int64_t written;  /* The end of the frames. */
    int64_t reserved; /* The end of the zeroes after them. */
};

enum compaction_stage {
    COMPACTION_IDLE,
    COMPACTION_RUNNING,
    COMPACTION_READY,    /* Waits for a moment with no sync running. */
    COMPACTION_RENAMING, /* Writes go to the new file; the next sync gives it the name. */
};

struct journal {
    struct data_dir *dir;
    struct disk *disk;
    char *path;
    char *next_path;
    struct journal_file file;
    struct frames pending;
    int write_error; /* While pending frames cannot be written. */
    struct reserve reserve;
    int reserve_openings;
    int64_t owed_bytes;
    bool lacks_room; /* Since the last flush that could compact. */
    bool is_replayed;
    bool is_named_durably;
    journal_visitor *visit_storage_entry;
    void *storage_context;

    /* These count as callers do: a position in the file, plus `origin`. */
    int64_t origin;
    int64_t durable;
    int64_t synced;
    int64_t wanted_synced;

    struct {
        struct job job;
        bool is_running;
        int64_t end;
        int replaced_fd;
        int error;
    } sync;

    struct {
        struct job job;
        enum compaction_stage stage;
        int64_t due_size;
        uint64_t forced_at; /* journal_end() at the last attempt on a full disk. */
        int rounds;
        struct journal_compaction work;
        int error;
    } compaction;
};

/* Syncs the file and its name. Touches only what a running sync owns. */
[[nodiscard]] int journal_sync_file(struct journal *journal);
/* Syncs on the loop. Call it only while no sync runs. */
void journal_sync_now(struct journal *journal);
int64_t journal_reserve_size(const struct journal *journal, int64_t file_size);

/* Starts a compaction that is due, or moves writes to the file that one has finished. Call it only
 * while no sync runs. */
void journal_tend_compaction(struct journal *journal);
/* On a full disk: compacts at once, into the reserve's space, so that nothing else can take it. */
void journal_compact_now(struct journal *journal);
