/* sim FIRST [COUNT]: runs COUNT seeds. With no count, traces the one. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/codec/json.h"
#include "tests/sim/sim.h"

/* With this many seeds, every kind of event must have happened. */
enum {
    ENOUGH_SEEDS = 200
};

static void print_line(const struct sim *sim, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

static void print_line(const struct sim *sim, const char *format, va_list arguments)
{
    printf("%6" PRId64 " ms  ", sim->uptime_ms);
    vprintf(format, arguments);
    putchar('\n');
    fflush(stdout);
}

void sim_trace(const struct sim *sim, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (sim->is_traced)
        print_line(sim, format, arguments);
    va_end(arguments);
}

void sim_trace_message(const struct sim *sim, const char *who, const char *what,
                       const struct schema *schema, int version, const void *message)
{
    if (!sim->is_traced)
        return;
    json_t *json = message_to_json(schema, version, message);
    char *text = json_dumps(json, JSON_COMPACT);
    sim_trace(sim, "%s %s %s", who, what, text);
    free(text);
    json_decref(json);
}

void sim_fail(const struct sim *sim, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_line(sim, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

static bool print_tally(const char *name, uint64_t count)
{
    printf("%12" PRIu64 " %s\n", count, name);
    return count > 0;
}

static int run_seeds(volatile uint64_t *seed, uint64_t count, bool is_traced)
{
    struct tallies tallies = {0};
    bool has_covered_all = true;

    for (uint64_t end = *seed + count; *seed < end; ++*seed)
        sim_run(*seed, is_traced, &tallies);
#define X(name) has_covered_all &= print_tally(#name, tallies.name);
    TALLIES(X)
#undef X
    return has_covered_all || count < ENOUGH_SEEDS ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The seeds run in a child, so that the seed is printed however that ends. */
int main(int argc, char **argv)
{
    uint64_t *seed =
        mmap(NULL, sizeof *seed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = EXIT_FAILURE;

    if (argc < 2 || argc > 3 || seed == MAP_FAILED) {
        fprintf(stderr, "usage: sim FIRST_SEED [COUNT]\n");
        return EXIT_FAILURE;
    }
    uint64_t first = *seed = strtoull(argv[1], NULL, 10);
    uint64_t count = argc == 3 ? strtoull(argv[2], NULL, 10) : 1;
    if (fork() == 0)
        return run_seeds(seed, count, argc == 2);
    wait(&status);
    if (status == 0)
        printf("%" PRIu64 " seeds passed\n", count);
    else if (*seed < first + count)
        printf("seed %" PRIu64 " failed; trace it with: %s %" PRIu64 "\n", *seed, argv[0], *seed);
    else
        printf("every seed passed, but something leaked or was never tried\n");
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
