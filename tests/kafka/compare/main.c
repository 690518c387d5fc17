/* compare MUSTER KAFKA FILE FIRST_SEED COUNT
 *
 * Plays random sequences of the file's moves against both brokers, and prints those that differ.
 * The file's scenario opens each sequence. $t and $u name two topics that all sequences share. */
#include <inttypes.h>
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
    MOST_SUSPECTS = 20,
    MOST_DIFFERENCES = 10,
    TIMEOUT_MS = 10000,
};

/* Nothing shows when Kafka has taken in a request that it parks, so on a busy machine the next one
 * can overtake it. Kafka also verifies the transactions of several clients in one batch, and then
 * words its refusals for whichever came first. A sequence that differs is therefore played again
 * with longer pauses, and in the end alone. */
static const int settle_ms[] = {15, 100, 400};

struct comparison {
    struct sequence model;
    pthread_mutex_t lock; /* Guards the rest. */
    uint64_t next_seed;
    uint64_t end_seed;
    uint64_t suspects[MOST_SUSPECTS + WORKER_COUNT];
    int suspect_count;
    int ends[SEQUENCE_END_COUNT];
    int replayed;
    long replies;
};

/* Returns true, having counted the sequence, unless it differs and has attempts left. */
static bool play_seed(struct comparison *comparison, uint64_t seed, size_t attempt)
{
    struct sequence sequence = comparison->model;
    char *prefix = xasprintf("%s-%" PRIu64 "-%zu", sequence.prefix, seed, attempt);

    sequence.prefix = prefix;
    sequence.seed = seed;
    sequence.settle_ms = settle_ms[attempt];
    enum sequence_end end = sequence_play(&sequence);
    bool is_final = end != SEQUENCE_DIFFERS || attempt + 1 == COUNT_OF(settle_ms);
    if (is_final) {
        pthread_mutex_lock(&comparison->lock);
        comparison->ends[end]++;
        comparison->replayed += attempt > 0;
        comparison->replies += sequence.replies_compared;
        pthread_mutex_unlock(&comparison->lock);
    }
    if (is_final && end == SEQUENCE_DIFFERS)
        printf("Seed %" PRIu64 " differs:\n%s\n", seed, sequence.story.data);
    buffer_free(&sequence.story);
    free(prefix);
    return is_final;
}

static void *work(void *argument)
{
    struct comparison *comparison = argument;

    pthread_mutex_lock(&comparison->lock);
    while (comparison->next_seed < comparison->end_seed &&
           comparison->suspect_count < MOST_SUSPECTS) {
        uint64_t seed = comparison->next_seed++;
        pthread_mutex_unlock(&comparison->lock);
        bool is_settled = play_seed(comparison, seed, 0) || play_seed(comparison, seed, 1);
        pthread_mutex_lock(&comparison->lock);
        if (!is_settled)
            comparison->suspects[comparison->suspect_count++] = seed;
    }
    pthread_mutex_unlock(&comparison->lock);
    return NULL;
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
    struct fixture_topic t = {json_string_value(json_object_get(model->variables, "t")), 3, 1};
    struct fixture_topic u = {json_string_value(json_object_get(model->variables, "u")), 2, 1};

    target->timeout_ms = TIMEOUT_MS;
    require(link_parse_address(address, &target->address, problem) &&
                target_survey(target, problem),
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

static void play_until_suspects_pile_up(struct comparison *comparison)
{
    pthread_t workers[WORKER_COUNT];

    comparison->suspect_count = 0;
    for (int i = 0; i < WORKER_COUNT; i++)
        if (pthread_create(&workers[i], NULL, work, comparison) != 0)
            abort();
    for (int i = 0; i < WORKER_COUNT; i++)
        pthread_join(workers[i], NULL);
}

static void play_all(struct comparison *comparison)
{
    const int *differences = &comparison->ends[SEQUENCE_DIFFERS];

    while (comparison->next_seed < comparison->end_seed && *differences < MOST_DIFFERENCES) {
        play_until_suspects_pile_up(comparison);
        for (int i = 0; i < comparison->suspect_count && *differences < MOST_DIFFERENCES; i++)
            play_seed(comparison, comparison->suspects[i], COUNT_OF(settle_ms) - 1);
    }
    printf("%d agree, %d agree up to a choice left to chance, %d up to a known difference, "
           "%d differ; %ld replies compared, %d sequences replayed\n",
           comparison->ends[SEQUENCE_AGREES], comparison->ends[SEQUENCE_PARTS_BY_CHANCE],
           comparison->ends[SEQUENCE_PARTS_ON_PURPOSE], comparison->ends[SEQUENCE_DIFFERS],
           comparison->replies, comparison->replayed);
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
