#include "tests/unit/support/job_queue.h"

#include "protocol/support/map.h"

static struct job_queue *queue_of(struct executor *executor)
{
    return CONTAINER_OF(executor, struct job_queue, executor);
}

static void submit(struct executor *executor, enum lane lane, struct job *job)
{
    DL_APPEND(queue_of(executor)->waiting[lane], job);
}

static void drain(struct executor *executor)
{
    for (int lane = 0; !job_queue_is_idle(queue_of(executor)); lane = (lane + 1) % LANE_COUNT)
        job_queue_step(queue_of(executor), lane);
}

static void halt(struct executor *executor, const char *reason)
{
    queue_of(executor)->has_halted = true;
    problem_set(&queue_of(executor)->halt_reason, "%s", reason);
}

void job_queue_init(struct job_queue *queue)
{
    *queue = (struct job_queue){.executor = {.submit = submit, .drain = drain, .halt = halt}};
}

bool job_queue_step(struct job_queue *queue, enum lane lane)
{
    struct job *job = queue->finished[lane];

    if (job != NULL) {
        queue->finished[lane] = NULL;
        job->done(job);
    } else if ((job = queue->waiting[lane]) != NULL) {
        DL_DELETE(queue->waiting[lane], job);
        queue->finished[lane] = job;
        job->run(job);
    }
    return job != NULL;
}

bool job_queue_is_idle(const struct job_queue *queue)
{
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        if (queue->waiting[lane] != NULL || queue->finished[lane] != NULL)
            return false;
    }
    return true;
}
