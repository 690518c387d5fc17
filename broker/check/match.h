/* Compares a reply with what a scenario expects of it. */
#pragma once

#include "broker/check/value.h"

enum match_result {
    MATCH_FOUND,
    MATCH_DIFFERS,
    MATCH_MISTAKE, /* In the pattern itself, so trying again cannot help. */
};

/* Captures reach the scope only on a match; otherwise its problem says what is wrong. Fields that
 * only other versions have are not checked. Unless the pattern speaks of errors, there must be
 * none. `schema` is NULL for an object that is not a reply. */
[[nodiscard]] enum match_result match_reply(const struct term *pattern, json_t *reply,
                                            const struct schema *schema, int version,
                                            const struct scope *scope);

/* A new list of the reply's error codes at every level, other than NONE. */
json_t *match_list_errors(json_t *reply);
