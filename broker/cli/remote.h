/* For subcommands that are a thin layer over the control port. */
#pragma once

#include <jansson.h>

#include "protocol/support/arena.h"

/* The end of each such subcommand's help. */
#define REMOTE_HELP                                                                                \
    "\nAlso: --control URL (or MUSTER_CONTROL), --token TOKEN (or MUSTER_TOKEN), --json\n"

constexpr int MOST_WORDS = 8;

/* A subcommand's arguments. --control URL, --token and --json are taken out; any other
 * "--some-name VALUE" becomes the parameter "some_name", which the broker checks. */
struct remote {
    const char *command;
    const char *url;
    const char *token;
    bool wants_json;
    const char *words[MOST_WORDS]; /* The other arguments; "" past the last. */
    int word_count;
    json_t *parameters;
    struct arena arena;
};

/* Reads the arguments, and returns what `act` does. See struct command. */
[[nodiscard]] int remote_run(int argc, char **argv, const char *flags,
                             int (*act)(struct remote *remote));

/* Sends the parameters, and prints the reply: as JSON under --json, and otherwise with `print`.
 * Each "%s" in `path` takes a string, which is percent-encoded. A refusal goes to standard error.
 * Returns the exit status. */
[[nodiscard]] int remote_call(struct remote *remote, void (*print)(const json_t *reply),
                              const char *method, const char *path, ...) PRINTF_LIKE(4, 5);

/* Says what is wrong and where the help is. Returns EXIT_USAGE. */
[[nodiscard]] int remote_usage(const struct remote *remote, const char *format, ...)
    PRINTF_LIKE(2, 3);
