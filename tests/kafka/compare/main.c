/* compare MUSTER KAFKA FILE FIRST_SEED COUNT
 *
 * Plays random sequences of the file's moves against both brokers, and prints those that differ.
 * The file's scenario opens each sequence. $t and $u name two topics that all sequences share. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "broker/check/fixtures.h"
#include "broker/check/suite.h"
#include "tests/kafka/compare/sequence.h"

enum {
    WORKER_COUNT = 32,
    MOST_DIFFERENCES = 5,
    TIMEOUT_MS = 10000,
};

/* Nothing shows when Kafka has taken in a request that it parks, so on a busy machine the next one
 * can overtake it. A sequence that differs is therefore played again with longer pauses. */
static const int settle_ms[] = {15, 200, 1000};

struct comparison {
    struct sequence model;
    pthread_mutex_t lock; /* Guards the rest, and the output. */
    uint64_t next_seed;
    uint64_t end_seed;
    int ends[SEQUENCE_END_COUNT];
    int replayed;
    long replies;
};

static void play_seed(struct comparison *comparison, uint64_t seed)
{
    struct sequence sequence = {0};
    enum sequence_end end = SEQUENCE_DIFFERS;
    size_t attempt = 0;

    for (; attempt < COUNT_OF(settle_ms) && end == SEQUENCE_DIFFERS; attempt++) {
        char *prefix =
            xasprintf("%s-%llu-%zu", comparison->model.prefix, (unsigned long long)seed, attempt);
        buffer_free(&sequence.story);
        sequence = comparison->model;
        sequence.prefix = prefix;
        sequence.seed = seed;
        sequence.settle_ms = settle_ms[attempt];
        end = sequence_play(&sequence);
        free(prefix);
    }
    pthread_mutex_lock(&comparison->lock);
    comparison->ends[end]++;
    comparison->replayed += attempt > 1;
    comparison->replies += sequence.replies_compared;
    if (end == SEQUENCE_DIFFERS && comparison->ends[end] <= MOST_DIFFERENCES)
        printf("Seed %llu differs:\n%s\n", (unsigned long long)seed, sequence.story.data);
    pthread_mutex_unlock(&comparison->lock);
    buffer_free(&sequence.story);
}

static void *work(void *argument)
{
    struct comparison *comparison = argument;

    for (;;) {
        pthread_mutex_lock(&comparison->lock);
        uint64_t seed = comparison->next_seed++;
        bool is_over =
            seed >= comparison->end_seed || comparison->ends[SEQUENCE_DIFFERS] >= MOST_DIFFERENCES;
        pthread_mutex_unlock(&comparison->lock);
        if (is_over)
            return NULL;
        play_seed(comparison, seed);
    }
}

static void require(bool done, const struct problem *problem)
{
    if (done)
        return;
    fprintf(stderr, "compare: %s\n", problem->text);
    exit(EXIT_FAILURE);
}

static struct visit *prepare(struct target *target, const char *address,
                             const struct sequence *model, struct problem *problem)
{
    struct topic_wish t = {json_string_value(json_object_get(model->variables, "t")), 3, 1};
    struct topic_wish u = {json_string_value(json_object_get(model->variables, "u")), 2, 1};

    target->timeout_ms = TIMEOUT_MS;
    require(address_parse(address, &target->address, problem) && target_survey(target, problem),
            problem);
    struct visit *visit = visit_new(target, model->prefix, NULL, problem);
    require(fixtures_create_topic(visit, &t) && fixtures_create_topic(visit, &u), problem);
    fixtures_await_producer_ids(target);
    return visit;
}

static void load(struct suite *suite, const char *path, struct sequence *model)
{
    struct problem problem;

    require(suite_add_path(suite, path, &problem), &problem);
    for (const struct line *line = sources_read(&suite->sources, path, &problem)->lines;
         line != NULL; line = line->next)
        if (strcmp(line->text, "define moves") == 0)
            model->moves = line->body;
    problem_set(&problem, "%s needs a block `define moves` and one scenario", path);
    require(model->moves != NULL && suite->count == 1, &problem);
    problem_set(&problem, "%.*s", BYTES_ARGS(buffer_bytes(&suite->scenarios->details)));
    require(suite->scenarios->outcome != OUTCOME_FAILED, &problem);
    model->opening = suite->scenarios->steps;
    model->plan = &suite->scenarios->plan;
}

static void play_all(struct comparison *comparison)
{
    pthread_t workers[WORKER_COUNT];

    for (int i = 0; i < WORKER_COUNT; i++)
        if (pthread_create(&workers[i], NULL, work, comparison) != 0)
            abort();
    for (int i = 0; i < WORKER_COUNT; i++)
        pthread_join(workers[i], NULL);
    printf("%d agree, %d agree up to a choice left to chance, %d differ; %ld replies compared, "
           "%d sequences replayed\n",
           comparison->ends[SEQUENCE_AGREES], comparison->ends[SEQUENCE_PARTS_BY_CHANCE],
           comparison->ends[SEQUENCE_DIFFERS], comparison->replies, comparison->replayed);
}

int main(int argc, char **argv)
{
    struct problem problem = {"usage: compare MUSTER KAFKA FILE FIRST_SEED COUNT"};
    struct target targets[SIDE_COUNT] = {0};
    struct visit *visits[SIDE_COUNT];
    struct suite suite = {.filters = (char *[]){NULL}};
    struct comparison comparison = {.model.targets = targets, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct sequence *model = &comparison.model;

    require(argc == 6, &problem);
    comparison.next_seed = strtoull(argv[4], NULL, 10);
    comparison.end_seed = comparison.next_seed + strtoull(argv[5], NULL, 10);
    load(&suite, argv[3], model);
    model->prefix = arena_printf(&suite.sources.arena, "compare-%d", getpid()).data;
    model->variables = json_pack("{s:s+,s:s+,s:I}", "t", model->prefix, "-t", "u", model->prefix,
                                 "-u", "now", (json_int_t)time(NULL) * 1000);
    for (int side = 0; side < SIDE_COUNT; side++) {
        visits[side] = prepare(&targets[side], argv[1 + side], model, &problem);
        require(plan_make(&suite.scenarios->plan, model->opening, &targets[side], &problem),
                &problem);
    }
    play_all(&comparison);
    for (int side = 0; side < SIDE_COUNT; side++) {
        fixtures_remove(visits[side]);
        visit_free(visits[side]);
        target_free(&targets[side]);
    }
    json_decref(model->variables);
    suite_free(&suite);
    return comparison.ends[SEQUENCE_DIFFERS] == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
