/* What `muster` and `muster run` are told: by options, KAFKA_* variables and a settings file, in
 * that order of precedence. */
#pragma once

#include "broker/base/listeners.h"
#include "broker/base/logger.h"
#include "broker/base/topic_name.h"
#include "protocol/support/buffer.h"

/* Every text in it has a NUL after its end. */
struct options {
    struct settings settings;
    struct listener_specs listeners;
    struct topic_option_array topics;
    struct bytes_array faults;       /* Each --fault, as given. */
    struct bytes_array max_versions; /* Each --max-version, as given. */
    char **command;                  /* For `run`: what follows "--", or NULL. */
    bool exits_with_stdin;
};

enum options_use {
    OPTIONS_TO_SERVE,
    /* In memory and on free ports unless options say otherwise, and deaf to variables. */
    OPTIONS_TO_RUN,
};

/* argv[0] is skipped, and `environment` is as `environ`. Settings that do not apply are reported
 * to the logger. End with options_free(), after a failure too. */
[[nodiscard]] bool options_load(struct options *options, enum options_use use, int argc,
                                char **argv, char **environment, struct logger *logger,
                                struct problem *problem);
void options_free(struct options *options);

/* Appends a line for each option, for --help. */
void options_describe(enum options_use use, struct buffer *out);
