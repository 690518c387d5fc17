/* Compares a reply with what a scenario expects of it. */
#pragma once

#include "broker/check/value.h"

enum verdict {
    VERDICT_MATCHES,
    VERDICT_DIFFERS,
    VERDICT_MISTAKE, /* In the pattern itself, so trying again cannot help. */
};

/* Captures reach the scope only on a match; otherwise its problem says what is wrong. Fields that
 * only other versions have are not checked. Unless the pattern speaks of errors, there must be
 * none. `schema` is NULL for an object that is not a reply. */
enum verdict match_reply(const struct term *pattern, json_t *reply, const struct schema *schema,
                         int version, const struct scope *scope);

/* A new list of the reply's error codes at every level, other than NONE. */
json_t *reply_errors(json_t *reply);
