/* A broker made from a command line, as `muster` and `muster run` both need one. */
#pragma once

#include "broker/cli/options.h"
#include "broker/control/control.h"

struct launch {
    struct options options;
    struct logger logger; /* A line each on standard error, with the time. */
    bool hides_info;
    struct server server;
    struct control control;
    char *bootstrap;
    char *control_url;
};

/* Both print why they failed, and return the exit status. End with launch_end() in any case. */
[[nodiscard]] int launch_read_options(struct launch *launch, enum options_use use, int argc,
                                      char **argv);
[[nodiscard]] int launch_start(struct launch *launch);
void launch_end(struct launch *launch);
