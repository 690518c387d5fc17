/* Subcommands. Each file commands/NAME.c defines NAME_command, and the build lists them. */
#pragma once

#include "broker/cli/remote.h"
#include "protocol/support/buffer.h"

/* Other failures exit with EXIT_FAILURE. */
constexpr int EXIT_USAGE = 2;

struct command {
    const char *name;
    const char *summary; /* One line, for `muster --help`. */
    const char *help;    /* For `muster NAME --help`: starts with an example, and fits a screen. */
    /* One of these two, which return the exit status. argv[0] is the subcommand's name. */
    int (*run)(int argc, char **argv);
    int (*act)(struct remote *remote); /* For one that calls the control port. */
    const char *flags;                 /* Its options that take no value, with commas between. */
    void (*describe_options)(struct buffer *out); /* Optional: follows the help. */
};

#define LISTED(name) extern const struct command name##_command;
#include "broker/cli/commands.list"
#undef LISTED
