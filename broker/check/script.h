/* Compiles a scenario: reads the prelude and includes, and expands macros, loops and prefixes. */
#pragma once

#include "broker/check/source.h"

/* The steps of the scenario at that line of the source, in the arena. On failure returns false,
 * and the problem starts with the file and line. */
[[nodiscard]] bool script_compile(struct sources *sources, const struct source *source,
                                  const struct line *scenario, struct arena *arena,
                                  struct step **steps, struct problem *problem);
