#include "broker/net/workers.h"

#include <signal.h>
#include <unistd.h>

#include "protocol/support/map.h"

struct worker {
    struct workers *workers;
    uv_thread_t thread;
    uv_cond_t has_work;
    struct job *jobs;
    struct latencies run_times;
    bool is_running;
};

struct workers {
    struct executor executor;
    struct logger *logger;
    uv_async_t wakeup;
    size_t unfinished; /* Loop thread only. */

    uv_mutex_t lock; /* Guards what follows, and each worker's jobs and run times. */
    uv_cond_t has_results;
    struct job *results;
    bool closing;
    struct worker lanes[LANE_COUNT];
};

static struct workers *workers_of(struct executor *executor)
{
    return CONTAINER_OF(executor, struct workers, executor);
}

static void work(void *argument)
{
    struct worker *worker = argument;
    struct workers *workers = worker->workers;
    sigset_t signals;

    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    for (;;) {
        uv_mutex_lock(&workers->lock);
        while (worker->jobs == NULL && !workers->closing)
            uv_cond_wait(&worker->has_work, &workers->lock);
        struct job *job = worker->jobs;
        if (job != NULL)
            DL_DELETE(worker->jobs, job);
        uv_mutex_unlock(&workers->lock);
        if (job == NULL)
            return;

        uint64_t started_ns = uv_hrtime();
        job->run(job);
        uv_mutex_lock(&workers->lock);
        latencies_add(&worker->run_times, (int64_t)(uv_hrtime() - started_ns) / 1000, 1);
        DL_APPEND(workers->results, job);
        uv_mutex_unlock(&workers->lock);
        uv_cond_signal(&workers->has_results);
        uv_async_send(&workers->wakeup);
    }
}

static void halt(struct executor *executor, const char *reason)
{
    log_error(workers_of(executor)->logger, "%s", reason);
    _exit(EXIT_FAILURE);
}

static void submit(struct executor *executor, enum lane lane, struct job *job)
{
    struct workers *workers = workers_of(executor);
    struct worker *worker = &workers->lanes[lane];

    workers->unfinished++;
    uv_mutex_lock(&workers->lock);
    DL_APPEND(worker->jobs, job);
    uv_mutex_unlock(&workers->lock);
    if (worker->is_running)
        uv_cond_signal(&worker->has_work);
    else if (uv_thread_create(&worker->thread, work, worker) != 0)
        halt(executor, "cannot start a thread for disk work; raise the limit on processes");
    worker->is_running = true;
}

static void collect(struct workers *workers, bool waits)
{
    uv_mutex_lock(&workers->lock);
    while (waits && workers->results == NULL)
        uv_cond_wait(&workers->has_results, &workers->lock);
    struct job *results = workers->results;
    workers->results = NULL;
    uv_mutex_unlock(&workers->lock);

    struct job *job;
    struct job *following;
    DL_FOREACH_SAFE (results, job, following) {
        workers->unfinished--;
        job->done(job);
    }
}

static void on_wakeup(uv_async_t *wakeup)
{
    collect(CONTAINER_OF(wakeup, struct workers, wakeup), false);
}

static void drain(struct executor *executor)
{
    while (workers_of(executor)->unfinished > 0)
        collect(workers_of(executor), true);
}

struct executor *workers_new(uv_loop_t *loop, struct logger *logger)
{
    struct workers *workers = xcalloc(1, sizeof *workers);

    workers->executor = (struct executor){.submit = submit, .drain = drain, .halt = halt};
    workers->logger = logger;
    uv_async_init(loop, &workers->wakeup, on_wakeup);
    uv_mutex_init(&workers->lock);
    uv_cond_init(&workers->has_results);
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        workers->lanes[lane].workers = workers;
        uv_cond_init(&workers->lanes[lane].has_work);
    }
    return &workers->executor;
}

struct latencies workers_run_times(struct executor *executor, enum lane lane)
{
    struct workers *workers = workers_of(executor);

    uv_mutex_lock(&workers->lock);
    struct latencies run_times = workers->lanes[lane].run_times;
    uv_mutex_unlock(&workers->lock);
    return run_times;
}

static void on_closed(uv_handle_t *wakeup)
{
    free(CONTAINER_OF(wakeup, struct workers, wakeup));
}

void workers_close(struct executor *executor)
{
    struct workers *workers = workers_of(executor);

    drain(executor);
    uv_mutex_lock(&workers->lock);
    workers->closing = true;
    uv_mutex_unlock(&workers->lock);
    for (struct worker *worker = workers->lanes; worker < workers->lanes + LANE_COUNT; worker++) {
        uv_cond_signal(&worker->has_work);
        if (worker->is_running)
            uv_thread_join(&worker->thread);
        uv_cond_destroy(&worker->has_work);
    }
    uv_cond_destroy(&workers->has_results);
    uv_mutex_destroy(&workers->lock);
    uv_close((uv_handle_t *)&workers->wakeup, on_closed);
}
