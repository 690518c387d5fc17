/* Writes the live entries of the journal's front to a new file. It touches only its own struct. */
#pragma once

#include "storage/reserve.h"

/* Set the first four members, and `to` to -1. */
struct journal_compaction {
    struct disk *disk;
    int from;
    int64_t from_end; /* Frames below this never change. */
    const char *to_path;
    /* If set, even a small gain is worth a new file, and this is emptied to make room for it. */
    struct reserve *reserve;

    int64_t live_bytes;
    int to;            /* Stays -1 unless dead entries outweigh live ones. */
    int64_t to_synced; /* The end of the compacted entries. */
    int64_t to_end;
    int64_t copied; /* How much of the old file the new one stands for. */
};

[[nodiscard]] int journal_compaction_run(struct journal_compaction *compaction);
/* Copies the frames from `copied` to `from_end`, which the caller has raised. */
[[nodiscard]] int journal_compaction_catch_up(struct journal_compaction *compaction);
/* Removes the new file, if there is one. */
void journal_compaction_abandon(struct journal_compaction *compaction);
