/* What the history of group "g" and the findings say, as text in the world's arena. */
#pragma once

#include "tests/unit/support/world.h"

/* The latest rebalance's value under `key`, as compact JSON. */
const char *observed_rebalance(struct world *world, const char *key);
/* Their kinds, oldest first, each followed by a space. */
const char *observed_findings(struct world *world);
