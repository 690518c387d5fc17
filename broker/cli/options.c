#include "broker/cli/options.h"

#include "broker/base/topic_config.h"
#include "broker/cli/setting_sources.h"
#include "protocol/support/nearest.h"

enum option_kind {
    SETS_ONE, /* To its argument, or else to the row's value. */
    SETS_ANY,
    ADDS_TOPIC,
    ADDS_USER,
    ADDS_FAULT,
    ADDS_MAX_VERSION,
    EXITS_WITH_STDIN,
};

static const struct option_row {
    const char *name;
    const char *argument; /* NULL for a flag. */
    enum option_kind kind;
    const char *setting;
    const char *value;
    const char *help;
    bool only_to_run;
    bool only_to_serve;
} rows[] = {
    {"--port", "N", SETS_ONE, "port", .help = "first Kafka port; 0 picks free ports"},
    {"--host", "ADDRESS", SETS_ONE, "host", .help = "where to listen (both loopbacks)"},
    {"--data-dir", "DIR", SETS_ONE, "data.dir", .help = "where state is kept"},
    {"--no-fsync", NULL, SETS_ONE, "fsync", "false", "reply once written, as Kafka does"},
    {"--memory", NULL, SETS_ONE, "memory", "true", "touch no file"},
    {"--topic", "NAME[:PARTS[:REPLICAS]]", ADDS_TOPIC, .help = "create if absent; repeatable"},
    {"--nodes", "N", SETS_ONE, "nodes", .help = "model nodes 1 to N"},
    {"--control-port", "N", SETS_ONE, "control.port",
     .help = "HTTP port (the Kafka port plus 100)"},
    {"--fast", NULL, SETS_ONE, "fast", "true", "wake members as soon as a rebalance starts"},
    {"--fault", "JSON", ADDS_FAULT, .help = "start with a fault rule; repeatable"},
    {"--max-version", "API=N", ADDS_MAX_VERSION, .help = "serve no higher version; repeatable"},
    {"--trace", NULL, SETS_ONE, "trace", "true", "log each request and reply as JSON"},
    {"--strict", NULL, SETS_ONE, "strict", "true", "fail if a client broke the protocol", true},
    {"--user", "NAME:PASSWORD", ADDS_USER, .help = "require SASL; repeatable"},
    {"--tls", NULL, SETS_ONE, "tls", "true", "serve TLS with a local certificate"},
    {"--exit-with-stdin", NULL, EXITS_WITH_STDIN, .help = "stop when standard input ends",
     .only_to_serve = true},
    {"--set", "KEY=VALUE", SETS_ANY, .help = "any setting, under Kafka's name if it has one"},
};

struct given_option {
    const struct option_row *row;
    const char *value;
};

DECLARE_VALUE_ARRAY(given_option_array, struct given_option)

struct loader {
    struct options *options;
    enum options_use use;
    struct arena *arena;
    struct problem *problem;
    const char *file;
    struct given_option_array given;
    struct sources sources;
};

static const struct option_row *find_row(struct loader *loader, struct bytes name)
{
    struct nearest nearest = {.wanted = name};
    for (const struct option_row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (bytes_equal(name, bytes_of(row->name)))
            return row;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        nearest_offer(&nearest, rows[i].name);
    problem_set(loader->problem, "there is no option %.*s: did you mean %s? See muster --help",
                BYTES_ARGS(name), nearest.name);
    return NULL;
}

/* Reads --name, --name=VALUE or --name VALUE, and leaves *at on the last word used. */
static bool scan_option(struct loader *loader, int argc, char **argv, int *at)
{
    struct bytes value = bytes_of(argv[*at]);
    const struct option_row *row = find_row(loader, bytes_take_until(&value, '='));
    if (row == NULL)
        return false;
    if (row->only_to_run && loader->use != OPTIONS_TO_RUN)
        return problem_set(loader->problem, "%s needs a command to judge: muster run %s -- COMMAND",
                           row->name, row->name);
    if (row->only_to_serve && loader->use != OPTIONS_TO_SERVE)
        return problem_set(loader->problem, "run takes no %s: its broker ends with the command",
                           row->name);
    if (row->argument == NULL && !bytes_is_null(value))
        return problem_set(loader->problem, "%s takes no value", row->name);
    if (row->argument != NULL && bytes_is_null(value) && *at + 1 < argc &&
        strncmp(argv[*at + 1], "--", 2) != 0)
        value = bytes_of(argv[++*at]);
    if (row->argument != NULL && value.size == 0)
        return problem_set(loader->problem, "%s needs a value: %s %s", row->name, row->name,
                           row->argument);
    given_option_array_add(
        loader->arena, &loader->given,
        (struct given_option){row, row->argument != NULL ? value.data : row->value});
    return true;
}

static bool scan_arguments(struct loader *loader, int argc, char **argv)
{
    for (int at = 1; at < argc; at++) {
        if (loader->use == OPTIONS_TO_RUN && strcmp(argv[at], "--") == 0) {
            loader->options->command = at + 1 < argc ? &argv[at + 1] : NULL;
            break;
        }
        if (argv[at][0] == '-') {
            if (!scan_option(loader, argc, argv, &at))
                return false;
        } else if (loader->use == OPTIONS_TO_RUN && strstr(argv[at], ".properties") == NULL) {
            return problem_set(loader->problem, "put -- before the command: muster run -- %s",
                               argv[at]);
        } else if (loader->file != NULL) {
            return problem_set(loader->problem,
                               "%s and %s are both taken for settings files: give only one",
                               loader->file, argv[at]);
        } else {
            loader->file = argv[at];
        }
    }
    return true;
}

static bool set(struct loader *loader, const char *option, const char *name, const char *value)
{
    return sources_read_option(&loader->sources, option, name, value);
}

static bool add_item(struct loader *loader, const char *option, enum setting_id id,
                     const char *item)
{
    const char *before = settings_text(&loader->options->settings, id);
    return set(
        loader, option, broker_settings.rows[id].name,
        arena_printf(loader->arena, "%s%s%s", before, before[0] != '\0' ? "," : "", item).data);
}

/* Escapes what the list would split on, and ends with a comma so that nothing is trimmed. */
static const char *escape_user(const char *user, struct arena *arena)
{
    char *escaped = arena_calloc(arena, 2 * strlen(user) + 2, 1);
    char *out = escaped;
    for (; *user != '\0'; user++) {
        if (strchr(", \\", *user) != NULL)
            *out++ = '\\';
        *out++ = *user;
    }
    *out = ',';
    return escaped;
}

static bool set_any(struct loader *loader, const char *pair)
{
    struct bytes value = bytes_of(pair);
    struct bytes name = arena_copy(loader->arena, bytes_trim(bytes_take_until(&value, '=')));
    if (bytes_is_null(value))
        return problem_set(loader->problem, "--set needs KEY=VALUE, as in --set num.partitions=3");
    return set(loader, "--set", name.data, value.data);
}

static bool apply_option(struct loader *loader, struct given_option given)
{
    struct options *options = loader->options;
    const char *option = given.row->name;
    switch (given.row->kind) {
    case SETS_ONE:
        return set(loader, option, given.row->setting, given.value);
    case SETS_ANY:
        return set_any(loader, given.value);
    case ADDS_TOPIC:
        return add_item(loader, option, SETTING_ID_topics, given.value);
    case ADDS_USER:
        return add_item(loader, option, SETTING_ID_sasl_users,
                        escape_user(given.value, loader->arena));
    case ADDS_FAULT:
        bytes_array_add(loader->arena, &options->faults, bytes_of(given.value));
        break;
    case ADDS_MAX_VERSION:
        bytes_array_add(loader->arena, &options->max_versions, bytes_of(given.value));
        break;
    case EXITS_WITH_STDIN:
        options->exits_with_stdin = true;
        break;
    }
    return true;
}

/* A throwaway broker takes no port, address or directory from a file that a lasting one uses. */
static void make_throwaway(struct loader *loader)
{
    const enum setting_source *source_of = loader->sources.source_of;
    if (source_of[SETTING_ID_port] != FROM_OPTIONS &&
        source_of[SETTING_ID_listeners] != FROM_OPTIONS)
        set(loader, "run", "port", "0");
    if (source_of[SETTING_ID_advertised_listeners] == FROM_FILE)
        set(loader, "run", "advertised.listeners", "");
    if (source_of[SETTING_ID_data_dir] != FROM_OPTIONS &&
        source_of[SETTING_ID_memory] != FROM_OPTIONS)
        set(loader, "run", "memory", "true");
}

/* Where two settings decide the same thing, the one from the higher source wins. */
static bool settle_rivals(struct loader *loader)
{
    struct settings *settings = &loader->options->settings;
    const enum setting_source *source_of = loader->sources.source_of;
    if (settings->listeners[0] != '\0' && source_of[SETTING_ID_port] != FROM_OPTIONS &&
        source_of[SETTING_ID_port] <= source_of[SETTING_ID_listeners])
        settings->given[SETTING_ID_port] = NULL;
    if (!settings->memory || source_of[SETTING_ID_data_dir] < source_of[SETTING_ID_memory])
        return true;
    if (source_of[SETTING_ID_data_dir] == source_of[SETTING_ID_memory])
        return problem_set(
            loader->problem,
            "--memory keeps nothing, and --data-dir keeps everything: give only one");
    return set(loader, "--data-dir", "memory", "false");
}

static bool derive(struct options *options, struct problem *problem)
{
    struct settings *settings = &options->settings;
    struct topic_config defaults;
    if ((settings->group_coordinator_rebalance_protocols & REBALANCE_PROTOCOL_CLASSIC) == 0)
        return problem_set(problem, "group.coordinator.rebalance.protocols must have classic");
    topic_config_init(&defaults, settings);
    if (!topic_config_check(&defaults, problem) ||
        !topic_options_parse(settings->topics, &settings->arena, &options->topics, problem) ||
        !listeners_parse(settings, &settings->arena, &options->listeners, problem))
        return false;
    settings->port = options->listeners.items[0].port;
    return true;
}

static bool load(struct loader *loader, int argc, char **argv, char **environment)
{
    if (!scan_arguments(loader, argc, argv) ||
        (loader->file != NULL && !sources_read_file(&loader->sources, loader->file)) ||
        (loader->use == OPTIONS_TO_SERVE && !sources_read_variables(&loader->sources, environment)))
        return false;
    FOR_EACH (given, loader->given)
        if (!apply_option(loader, *given))
            return false;
    if (loader->use == OPTIONS_TO_RUN)
        make_throwaway(loader);
    return settle_rivals(loader) && derive(loader->options, loader->problem);
}

bool options_load(struct options *options, enum options_use use, int argc, char **argv,
                  char **environment, struct logger *logger, struct problem *problem)
{
    *options = (struct options){0};
    settings_init(&options->settings);
    struct loader loader = {
        .options = options,
        .use = use,
        .arena = &options->settings.arena,
        .problem = problem,
        .sources = {&options->settings, logger, problem},
    };
    return sources_finish(&loader.sources, load(&loader, argc, argv, environment));
}

void options_free(struct options *options)
{
    settings_free(&options->settings);
}

void options_describe(enum options_use use, struct buffer *out)
{
    enum {
        WIDTH = 32
    };
    for (const struct option_row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (use == OPTIONS_TO_RUN ? row->only_to_serve : row->only_to_run)
            continue;
        buffer_printf(out, "  %s %-*s%s", row->name, WIDTH - (int)strlen(row->name),
                      row->argument != NULL ? row->argument : "", row->help);
        const struct setting_row *setting = settings_find(bytes_of(row->setting));
        if (use == OPTIONS_TO_SERVE && row->argument != NULL && setting != NULL &&
            strchr(row->help, '(') == NULL)
            buffer_printf(out, " (%s)", setting->usual);
        buffer_printf(out, "\n");
    }
}
