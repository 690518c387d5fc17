/* Runs the command of `muster run` under a small process of its own, which outlives a killed broker
 * just long enough to end all that the command started. The command stays in muster's process
 * group, so a terminal treats it as if it had been typed. */
#pragma once

#include <sys/types.h>

#include "protocol/support/problem.h"

struct keeper {
    pid_t pid;
    int line; /* Carries signals to the keeper. It becomes readable when the command has ended. */
    int variables; /* Carries them to the command, which waits until it has them all. */
};

/* Call it before the process has threads, sockets or changed limits: the command inherits none. */
[[nodiscard]] bool keeper_start(struct keeper *keeper, char **command, struct problem *problem);
/* A NULL value is left out. */
void keeper_set_variable(struct keeper *keeper, const char *name, const char *value);
/* Lets the command run, and from now on passes muster's signals to it. */
void keeper_run_command(struct keeper *keeper);
/* Kills the command if it has not ended. Returns its status, as a shell would report it. */
int keeper_finish(struct keeper *keeper);
