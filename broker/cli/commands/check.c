#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "broker/check/runner.h"
#include "broker/cli/command.h"
#include "broker/cli/print.h"

struct arguments {
    struct runner_options runner;
    struct target target;
    struct suite suite;
    struct bytes_array paths;
    const char *junit_path;
    bool lists;
};

static const struct option long_options[] = {
    {"file", required_argument, NULL, 'f'},
    {"jobs", required_argument, NULL, 'j'},
    {"attempts", required_argument, NULL, 'a'},
    {"timeout-ms", required_argument, NULL, 't'},
    {"junit", required_argument, NULL, 'x'},
    {"newest", no_argument, NULL, 'n'},
    {"verbose", no_argument, NULL, 'v'},
    {"list", no_argument, NULL, 'l'},
    {"tls", no_argument, NULL, 'T'},
    {"ca", required_argument, NULL, 'C'},
    {"key-store", required_argument, NULL, 'K'},
    {"user", required_argument, NULL, 'U'},
    {"mechanism", required_argument, NULL, 'M'},
    {NULL},
};

static bool parse_count(const char *option, int most, int *count, struct problem *problem)
{
    char *end;
    long number = strtol(optarg, &end, 10);

    *count = (int)number;
    return (*end == '\0' && number >= 1 && number <= most) ||
           problem_set(problem, "%s takes a number from 1 to %d, not %s", option, most, optarg);
}

static bool apply_option(struct arguments *arguments, int letter, const char *spelling,
                         struct problem *problem)
{
    switch (letter) {
    case 'f':
        bytes_array_add(&arguments->suite.sources.arena, &arguments->paths, bytes_of(optarg));
        return true;
    case 'j':
        return parse_count("--jobs", 1000, &arguments->runner.jobs, problem);
    case 'a':
        return parse_count("--attempts", 100, &arguments->runner.attempts, problem);
    case 't':
        return parse_count("--timeout-ms", 3600000, &arguments->target.timeout_ms, problem);
    case 'x':
        arguments->junit_path = optarg;
        return true;
    case 'T':
        return arguments->target.access.uses_tls = true;
    case 'C':
        arguments->target.access.authority_path = optarg;
        return true;
    case 'K':
        arguments->target.access.key_store_path = optarg;
        return true;
    case 'U':
        arguments->target.access.user = optarg;
        return true;
    case 'M':
        arguments->target.access.mechanism = optarg;
        return true;
    case 'n':
        return arguments->runner.newest_only = true;
    case 'v':
        return arguments->runner.verbose = true;
    case 'l':
        return arguments->lists = true;
    default:
        return problem_set(problem, "%s %s; see muster check --help", spelling,
                           letter == ':' ? "needs a value" : "is not an option");
    }
}

static bool parse_arguments(struct arguments *arguments, int argc, char **argv,
                            struct problem *problem)
{
    int letter;

    while ((letter = getopt_long(argc, argv, ":f:j:nv", long_options, NULL)) != -1)
        if (!apply_option(arguments, letter, argv[optind - 1], problem))
            return false;
    if (!arguments->lists && optind == argc)
        return problem_set(problem, "name the broker, as in: muster check localhost:9092");
    if (!arguments->lists &&
        !link_parse_address(argv[optind++], &arguments->target.address, problem))
        return false;
    arguments->suite.filters = argv + optind;
    return true;
}

static bool load_suite(struct arguments *arguments, struct problem *problem)
{
    struct suite *suite = &arguments->suite;

    if (arguments->paths.count == 0 && !suite_add_built_in(suite, problem))
        return false;
    FOR_EACH (path, arguments->paths)
        if (!suite_add_path(suite, path->data, problem))
            return false;
    if (suite->count == 0 && suite->filters[0] == NULL)
        return problem_set(problem, "found no scenario; each starts with a line: scenario NAME");
    return suite->count > 0 ||
           problem_set(problem, "no scenario has \"%s\" in its name; see muster check --list",
                       suite->filters[0]);
}

static int check(struct arguments *arguments, struct problem *problem)
{
    struct suite *suite = &arguments->suite;
    struct problem cause;

    if (arguments->lists) {
        for (const struct scenario *each = suite->scenarios; each != NULL; each = each->next)
            print_line("%s", each->name);
        return EXIT_SUCCESS;
    }
    if (!target_survey(&arguments->target, &cause)) {
        problem_set(problem, "found no Kafka broker there: %s", cause.text);
        return EXIT_FAILURE;
    }
    bool completed = runner_run(suite, &arguments->target, &arguments->runner);
    int failed = suite_count(suite, OUTCOME_FAILED);
    printf("%d passed, %d failed, %d skipped\n", suite_count(suite, OUTCOME_PASSED), failed,
           suite_count(suite, OUTCOME_SKIPPED));
    if (arguments->junit_path != NULL && !suite_write_junit(suite, arguments->junit_path, problem))
        return EXIT_FAILURE;
    return completed && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int argc, char **argv)
{
    struct arguments arguments = {.runner = {.jobs = 32, .attempts = 1},
                                  .target.timeout_ms = 20000};
    struct problem problem = {""};
    int status = parse_arguments(&arguments, argc, argv, &problem) &&
                         load_suite(&arguments, &problem) &&
                         access_prepare(&arguments.target.access, &problem)
                     ? check(&arguments, &problem)
                     : EXIT_USAGE;

    if (problem.text[0] != '\0')
        print_error("%s", problem.text);
    access_free(&arguments.target.access);
    target_free(&arguments.target);
    suite_free(&arguments.suite);
    return status;
}

const struct command check_command = {
    .name = "check",
    .summary = "run the conformance scenarios against any Kafka-compatible broker",
    .help = "Example: muster check localhost:9092 classic/\n"
            "\n"
            "Usage: muster check HOST:PORT [FILTER...] [options]\n"
            "\n"
            "Plays each scenario whose name holds a FILTER, at every version that the broker\n"
            "advertises. It creates topics and groups named muster-check-*, and removes them.\n"
            "\n"
            "  -f, --file PATH   your own scenarios, in a file or folder, in place of the\n"
            "                    built-in ones; repeatable\n"
            "  -n, --newest      only the newest version of each API\n"
            "  -v, --verbose     print every request and reply\n"
            "  -j, --jobs N      runs at a time (32)\n"
            "  --timeout-ms N    how long to wait for a reply or a condition (20000)\n"
            "  --attempts N      tries for each run, for a machine too busy to keep time (1)\n"
            "  --junit FILE      also write the results as JUnit XML\n"
            "  --tls, --ca FILE  use TLS, trusting the system's authorities or those in FILE\n"
            "  --key-store FILE  show a client certificate: its key and chain, in PEM\n"
            "  --user NAME:PASSWORD, --mechanism PLAIN|SCRAM-SHA-256|SCRAM-SHA-512\n"
            "  --list            print the scenarios' names; takes no HOST:PORT\n",
    .run = run,
};
