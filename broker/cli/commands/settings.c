#include <stdio.h>
#include <stdlib.h>

#include "broker/base/group_config.h"
#include "broker/base/topic_config.h"
#include "broker/cli/command.h"
#include "broker/cli/launch.h"
#include "broker/cli/print.h"

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct setting_row *)a)->name, ((const struct setting_row *)b)->name);
}

static void print_default(const struct setting_row *row)
{
    if (row->usual == NULL || row->usual[0] == '\0')
        printf("| `%s` | |", row->name);
    else
        printf("| `%s` | `%s` |", row->name, row->usual);
}

static void print_broker_reference(void)
{
    struct setting_row sorted[SETTING_COUNT];
    memcpy(sorted, broker_settings.rows, sizeof sorted);
    qsort(sorted, SETTING_COUNT, sizeof *sorted, compare_names);

    printf("## Broker settings\n\n| Name | Default | Meaning |\n|---|---|---|\n");
    for (const struct setting_row *row = sorted; row < sorted + SETTING_COUNT; row++) {
        print_default(row);
        printf(" %s", row->help[0] != '\0' ? row->help : "Checked and described, with no effect.");
        if (row->words != NULL)
            printf(" %s of `%s`.", row->type == SETTING_TYPE_CHOICE ? "One" : "Any", row->words);
        printf(" |\n");
    }
}

static void print_inherited(const struct setting_row *row, const struct setting_row *follows)
{
    if (follows != NULL) {
        printf("| `%s` | | `%s` |\n", row->name, follows->name);
    } else {
        print_default(row);
        printf(" |\n");
    }
}

static void print_reference(void)
{
    static const char heading[] =
        "\n## %s settings\n\n| Name | Default | Follows |\n|---|---|---|\n";
    print_broker_reference();
    printf(heading, "Topic");
    for (size_t i = 0; i < topic_settings.count; i++) {
        const struct synonym *synonym = topic_setting_synonyms(&topic_settings.rows[i]);
        print_inherited(&topic_settings.rows[i],
                        synonym->factor != 0 ? &broker_settings.rows[synonym->id] : NULL);
    }
    printf(heading, "Group");
    for (size_t i = 0; i < group_settings.count; i++)
        print_inherited(&group_settings.rows[i], group_setting_synonym(&group_settings.rows[i]));
}

static const char *shown(enum setting_id id, const char *value)
{
    return broker_settings.rows[id].type == SETTING_TYPE_SECRET ? "(hidden)" : value;
}

static void print_in_force(const struct options *options)
{
    const struct settings *settings = &options->settings;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (settings->given[id] != NULL)
            print_line("%s=%s", broker_settings.rows[id].name, shown(id, settings->given[id]));
    for (const struct scoped_setting *each = settings->scoped; each != NULL; each = each->next)
        if (settings_scoped_text(settings, each->scope, each->id) == each->value)
            print_line("listener.name.%s.%s=%s", each->scope, broker_settings.rows[each->id].name,
                       shown(each->id, each->value));
    FOR_EACH (listener, options->listeners)
        print_line("# %s listens for %s on %s, port %d", listener->name,
                   security_protocol_name(listener->security),
                   listener->host[0] != '\0' ? listener->host : "both loopbacks", listener->port);
}

static int run(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--all") == 0) {
        print_reference();
        return EXIT_SUCCESS;
    }
    struct launch launch;
    int status = launch_read_options(&launch, OPTIONS_TO_SERVE, argc, argv);
    if (status == EXIT_SUCCESS)
        print_in_force(&launch.options);
    launch_end(&launch);
    return status;
}

const struct command settings_command = {
    .name = "settings",
    .summary = "show what a file, KAFKA_* variables and options come to",
    .help = "Example: muster settings server.properties --port 9094\n"
            "\n"
            "Usage: muster settings [FILE.properties] [options]\n"
            "       muster settings --all\n"
            "\n"
            "Reads settings as a broker would, prints those that were set and where it would\n"
            "listen, and starts nothing. Passwords and keys are hidden.\n"
            "\n"
            "  --all   every setting with its default and meaning, as Markdown tables\n",
    .run = run,
};
