/* How storage gets slow work off the loop. The server gives it threads; tests give it a queue. */
#pragma once

/* Each lane runs its jobs one at a time, in order, beside the other lanes. */
enum lane {
    LANE_JOURNAL_SYNC,
    LANE_LOG_SYNC,
    LANE_BACKGROUND, /* Compaction, checkpoints and deletion. */
    LANE_COUNT,
};

/* The submitter owns the job, and keeps it alive until done() is called. */
struct job {
    void (*run)(struct job *job);  /* Off the loop: touches only what the job holds. */
    void (*done)(struct job *job); /* On the loop, afterwards, and never from within submit(). */
    struct job *prev, *next;       /* The executor's. */
};

struct executor {
    void (*submit)(struct executor *executor, enum lane lane, struct job *job);
    /* Returns once every job, and every job that those submit, is done. For start and stop. */
    void (*drain)(struct executor *executor);
    /* Ends the process with nothing more acknowledged, after a failed sync. Call it on the loop.
     * It returns only in tests, so acknowledge nothing afterwards. */
    void (*halt)(struct executor *executor, const char *reason);
};
