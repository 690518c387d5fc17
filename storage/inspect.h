/* Reading a data directory without starting on it: all of it is verified, and none of it changes.
 */
#pragma once

#include "protocol/records/batch.h"
#include "storage/disk.h"
#include "storage/log/catalog.h"

enum flaw_kind {
    FLAW_TORN,     /* Never known to be synced: a start would set it aside. */
    FLAW_DAMAGED,  /* Synced, but now wrong or missing. */
    FLAW_UNLISTED, /* A segment that the journal does not list: a start would remove it. */
};

struct flaw {
    enum flaw_kind kind;
    const char *path;
    int64_t position;
    int64_t size;
    /* In a listed segment: its log, and the offsets that may have gone. -1 is an unknown end. */
    const struct log_id *log;
    int64_t base_offset;
    int64_t end_offset;
};

/* The journal's entries come first, then each log's segments in order. All is lent for the call. */
struct inspector {
    void (*entry)(struct inspector *inspector, int64_t position, const struct journal_entry *entry);
    void (*segment)(struct inspector *inspector, const struct listing *segment, const char *path);
    void (*batch)(struct inspector *inspector, int64_t position, const struct batch *batch);
    void (*flaw)(struct inspector *inspector, const struct flaw *flaw);
};

/* Fails only if the directory cannot be read at all: flaws do not stop it. */
[[nodiscard]] bool data_dir_inspect(struct disk *disk, const char *path,
                                    struct inspector *inspector, struct problem *problem);

/* Writes what is intact to a new directory, with every batch at its old offset, and passes the
 * flaws to report->flaw(). */
[[nodiscard]] bool data_dir_salvage(struct disk *disk, const char *path, const char *new_path,
                                    struct inspector *report, struct problem *problem);
