#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "broker/cli/command.h"
#include "broker/cli/print.h"
#include "broker/cli/process.h"
#include "broker/version.h"
#include "protocol/support/nearest.h"

static const struct command *const commands[] = {
#define LISTED(name) &name##_command,
#include "broker/cli/commands.list"
#undef LISTED
};

static void print_help(const struct command *command)
{
    struct buffer options = {0};

    fputs(command->help, stdout);
    if (command->describe_options != NULL) {
        command->describe_options(&options);
        printf("\n%s", options.data);
        buffer_free(&options);
    }
    if (command != &serve_command)
        return;
    puts("\nCommands, each with its own --help:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i] != &serve_command)
            printf("  %-13s%s\n", commands[i]->name, commands[i]->summary);
}

static bool asks_for_help(char **argv)
{
    for (; *argv != NULL && strcmp(*argv, "--") != 0; argv++)
        if (strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0)
            return true;
    return false;
}

static bool could_be_command(const char *word)
{
    return *word != '\0' && *word != '-' && strpbrk(word, "./") == NULL;
}

static int run(int argc, char **argv)
{
    const char *first = argc > 1 ? argv[1] : "";
    const struct command *command = &serve_command;
    struct nearest nearest = {.wanted = bytes_of(first)};

    if (strcmp(first, "--version") == 0) {
        puts("muster " MUSTER_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COUNT_OF(commands) && could_be_command(first); i++) {
        nearest_offer(&nearest, commands[i]->name);
        if (strcmp(first, commands[i]->name) == 0) {
            command = commands[i];
            argc--;
            argv++;
        }
    }
    if (asks_for_help(argv) || strcmp(first, "help") == 0) {
        print_help(command);
        return EXIT_SUCCESS;
    }
    if (nearest.name != NULL && strcmp(first, nearest.name) != 0 && access(first, F_OK) != 0) {
        print_error("\"%s\" is neither a command nor a settings file; did you mean %s?", first,
                    nearest.name);
        return EXIT_USAGE;
    }
    return command->run != NULL ? command->run(argc, argv)
                                : remote_run(argc, argv, command->flags, command->act);
}

int main(int argc, char **argv)
{
    if (process_open_standard_streams())
        return run(argc, process_hide_secrets(argc, argv));
    print_error("a standard stream is closed, and there is no /dev/null to put in its place");
    return EXIT_FAILURE;
}
