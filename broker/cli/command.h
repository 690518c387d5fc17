/* Subcommands. Each file commands/NAME.c defines NAME_command, and the build lists them. */
#pragma once

#include "protocol/support/buffer.h"

/* Other failures exit with EXIT_FAILURE. */
enum {
    EXIT_USAGE = 2
};

struct command {
    const char *name;
    const char *summary; /* One line, for `muster --help`. */
    const char *help;    /* For `muster NAME --help`: starts with an example, and fits a screen. */
    /* argv[0] is the subcommand's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
    void (*describe_options)(struct buffer *out); /* Optional: follows the help. */
};

#define LISTED(name) extern const struct command name##_command;
#include "broker/cli/commands.list"
#undef LISTED
