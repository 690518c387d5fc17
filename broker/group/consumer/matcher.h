/* Matches whole topic names against a pattern in RE2's syntax, at a bounded cost. */
#pragma once

#include "protocol/support/bytes.h"

struct matcher;

enum match {
    MATCH_NO,
    MATCH_YES,
    MATCH_TOO_COSTLY,
};

/* `budget` is in steps, for all the names that it will test. On failure returns NULL, and points
 * *fault at a constant that describes why. */
struct matcher *matcher_new(struct bytes pattern, int64_t budget, const char **fault);
enum match matcher_test(struct matcher *matcher, struct bytes name);
/* Accepts NULL. */
void matcher_free(struct matcher *matcher);
