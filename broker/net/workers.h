/* The server's executor: a thread for each lane, started when its first job comes. */
#pragma once

#include <uv.h>

#include "broker/base/latencies.h"
#include "broker/base/logger.h"
#include "storage/executor.h"

struct executor *workers_new(uv_loop_t *loop, struct logger *logger);
/* How long the lane's jobs have taken to run. */
struct latencies workers_run_times(struct executor *executor, enum lane lane);
/* Finishes every job first. The loop must run once more afterwards. */
void workers_close(struct executor *executor);
