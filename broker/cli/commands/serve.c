#include "broker/cli/command.h"

const struct command serve_command = {.name = "serve"};
