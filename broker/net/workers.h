/* The server's executor: a thread for each lane, started when its first job comes. */
#pragma once

#include <uv.h>

#include "broker/base/logger.h"
#include "storage/executor.h"

struct executor *workers_new(uv_loop_t *loop, struct logger *logger);
/* Finishes every job first. The loop must run once more afterwards. */
void workers_close(struct executor *executor);
