/* Matches whole names against a pattern in RE2's syntax, in time that is linear in the name. */
#pragma once

#include "protocol/support/bytes.h"

struct matcher;

enum match {
    MATCH_NO,
    MATCH_YES,
    /* The budget is spent. A matcher with any budget gives an answer for the first topic name, but
     * perhaps not for a name that is longer, or that needs Unicode's tables. */
    MATCH_TOO_COSTLY,
};

/* `budget` is in steps, for all the names that it will test. `pattern` must outlive it. On failure
 * returns NULL, and points *fault at a constant that describes why. */
[[nodiscard]] struct matcher *matcher_new(struct bytes pattern, int64_t budget, const char **fault);
enum match matcher_test(struct matcher *matcher, struct bytes name);
/* Accepts NULL. */
void matcher_free(struct matcher *matcher);
