#include "broker/check/runner.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#include "broker/check/fixtures.h"
#include "broker/check/play.h"
#include "protocol/messages.h"
#include "protocol/support/map.h"

constexpr int PROGRESS_INTERVAL_MS = 20;

struct runner {
    struct suite *suite;
    const struct target *target;
    const struct runner_options *options;
    uint32_t nonce;
    bool shows_progress;

    pthread_mutex_t lock; /* Guards the rest, the scenarios' results and the output. */
    struct scenario *turn;
    int plays_started;
    int runs_ended;
    int run_count;
    int workers_busy;
    bool interrupted;
};

static void clear_progress(const struct runner *runner)
{
    if (runner->shows_progress)
        fputs("\r\033[K", stderr);
}

static void announce(const struct runner *runner, const char *word, const struct scenario *scenario,
                     struct bytes details)
{
    struct buffer name = {0};

    buffer_append_printable(&name, bytes_of(scenario->name));
    clear_progress(runner);
    printf("%s %.*s\n%.*s", word, BYTES_ARGS(buffer_bytes(&name)), BYTES_ARGS(details));
    fflush(stdout);
    buffer_free(&name);
}

static void plan_all(struct runner *runner)
{
    struct scenario *scenario;
    struct problem reason;

    DL_FOREACH (runner->suite->scenarios, scenario) {
        if (scenario->outcome == OUTCOME_PASSED &&
            !plan_make(&scenario->plan, scenario->steps, runner->target, &reason))
            suite_rule_out(scenario, OUTCOME_SKIPPED, reason.text);
        if (runner->options->newest_only)
            scenario->plan.run_count = 1;
        if (scenario->outcome == OUTCOME_PASSED)
            runner->run_count += scenario->plan.run_count;
        else
            announce(runner, scenario->outcome == OUTCOME_FAILED ? "FAIL" : "SKIP", scenario,
                     buffer_bytes(&scenario->details));
    }
}

/* Takes turns among the scenarios, so that one that fails is seldom played again. */
static struct scenario *next_scenario(struct runner *runner)
{
    for (int looked = 0; looked < runner->suite->count && !runner->interrupted; looked++) {
        struct scenario *scenario = runner->turn;
        runner->turn = scenario->next != NULL ? scenario->next : runner->suite->scenarios;
        if (scenario->outcome == OUTCOME_PASSED &&
            scenario->runs_started < scenario->plan.run_count)
            return scenario;
    }
    return NULL;
}

/* Called with the lock held, which it gives up while playing. */
static bool attempt(struct runner *runner, struct scenario *scenario, int run,
                    struct buffer *failure)
{
    struct buffer transcript = {0};
    struct player player;
    char prefix[64];
    struct script_run script_run = {scenario->steps, &scenario->plan, run, prefix,
                                    runner->options->verbose ? &transcript : NULL};

    snprintf(prefix, sizeof prefix, "muster-check-%08x-%05d", runner->nonce,
             ++runner->plays_started);
    pthread_mutex_unlock(&runner->lock);
    int64_t started_ms = link_now_ms();
    player_begin(&player, runner->target, &script_run);
    bool passed = player_play(&player, scenario->steps, failure);
    player_end(&player);
    pthread_mutex_lock(&runner->lock);
    scenario->busy_ms += link_now_ms() - started_ms;
    if (runner->options->verbose)
        announce(runner, "RUN", scenario, buffer_bytes(&transcript));
    buffer_free(&transcript);
    return passed;
}

static void play_next_run(struct runner *runner, struct scenario *scenario)
{
    int run = scenario->runs_started++;
    struct buffer failure = {0};

    for (int tried = 1; !attempt(runner, scenario, run, &failure); tried++) {
        if (scenario->outcome == OUTCOME_FAILED)
            break;
        bool is_last = tried >= runner->options->attempts || runner->interrupted;
        announce(runner, is_last ? "FAIL" : "AGAIN", scenario, buffer_bytes(&failure));
        if (is_last) {
            scenario->outcome = OUTCOME_FAILED;
            buffer_append(&scenario->details, failure.data, failure.size);
            runner->run_count -= scenario->plan.run_count - scenario->runs_started;
            break;
        }
        failure.size = 0;
    }
    scenario->runs_ended++;
    runner->runs_ended++;
    buffer_free(&failure);
}

static void work(void *argument)
{
    struct runner *runner = argument;
    struct scenario *scenario;

    pthread_mutex_lock(&runner->lock);
    while ((scenario = next_scenario(runner)) != NULL)
        play_next_run(runner, scenario);
    runner->workers_busy--;
    pthread_mutex_unlock(&runner->lock);
}

/* macOS has no sigtimedwait(). */
static bool take_interruption(const sigset_t *signals)
{
    sigset_t pending;

    sigpending(&pending);
    return (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM)) &&
           sigwait(signals, &(int){0}) == 0;
}

/* Returns when the workers are done, or at a first signal, so that a second ends the process. */
static void watch(struct runner *runner, const sigset_t *signals)
{
    for (bool watching = true; watching;) {
        uv_sleep(PROGRESS_INTERVAL_MS);
        pthread_mutex_lock(&runner->lock);
        runner->interrupted = take_interruption(signals);
        watching = runner->workers_busy > 0 && !runner->interrupted;
        clear_progress(runner);
        if (runner->interrupted)
            fputs("Cleaning up after the runs in hand. Interrupt again to leave now.\n", stderr);
        else if (watching && runner->shows_progress)
            fprintf(stderr, "%d of %d runs", runner->runs_ended, runner->run_count);
        pthread_mutex_unlock(&runner->lock);
    }
}

static void play_all(struct runner *runner)
{
    int wanted = MIN(runner->options->jobs, runner->run_count);
    uv_thread_t *workers = xcalloc((size_t)wanted + 1, sizeof *workers);
    sigset_t signals;
    int started = 0;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    pthread_mutex_lock(&runner->lock);
    /* libuv gives threads a full stack, where musl and macOS would give a small one. */
    while (started < wanted && uv_thread_create(&workers[started], work, runner) == 0)
        started++;
    runner->workers_busy = started;
    pthread_mutex_unlock(&runner->lock);
    watch(runner, &signals);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    while (started > 0)
        uv_thread_join(&workers[--started]);
    free(workers);
}

static bool asks_for_producer_ids(const struct suite *suite)
{
    const struct scenario *scenario;

    DL_FOREACH (suite->scenarios, scenario)
        for (const struct step *step = scenario->steps; step != NULL; step = step->next)
            if (step->kind == STEP_REQUEST && step->api == &init_producer_id_api)
                return true;
    return false;
}

bool runner_run(struct suite *suite, const struct target *target,
                const struct runner_options *options)
{
    struct runner runner = {
        .suite = suite,
        .target = target,
        .options = options,
        .shows_progress = isatty(STDERR_FILENO),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turn = suite->scenarios,
    };
    struct scenario *scenario;

    if (uv_random(nullptr, nullptr, &runner.nonce, sizeof runner.nonce, 0, nullptr) != 0)
        runner.nonce = (uint32_t)getpid();
    plan_all(&runner);
    if (asks_for_producer_ids(suite))
        fixtures_await_producer_ids(target);
    play_all(&runner);
    DL_FOREACH (suite->scenarios, scenario)
        if (scenario->outcome == OUTCOME_PASSED && scenario->runs_ended < scenario->plan.run_count)
            suite_rule_out(scenario, OUTCOME_SKIPPED, "the check was interrupted");
    return runner.runs_ended == runner.run_count;
}
