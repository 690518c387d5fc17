/* An executor with no threads: jobs move on only when a test says so. */
#pragma once

#include "protocol/support/problem.h"
#include "storage/executor.h"

struct job_queue {
    struct executor executor;
    struct job *waiting[LANE_COUNT];
    struct job *finished[LANE_COUNT]; /* Run, but not yet done. */
    bool has_halted;
    struct problem halt_reason;
};

void job_queue_init(struct job_queue *queue);
/* Runs a lane's next job, or calls done() for the one that it ran. False if the lane is idle. */
bool job_queue_step(struct job_queue *queue, enum lane lane);
bool job_queue_is_idle(const struct job_queue *queue);
