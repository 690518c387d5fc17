/* Why something failed, in one line that names the cause and, where there is one, the remedy. */
#pragma once

#include "protocol/support/memory.h"

struct problem {
    char text[1024];
};

/* Returns false, so that a failing function can end with `return problem_set(...)`. */
bool problem_set(struct problem *problem, const char *format, ...) PRINTF_LIKE(2, 3);
