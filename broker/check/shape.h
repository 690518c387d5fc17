/* Lets one spelling serve every version of a message. A field may be named at any level above its
 * own, and a topic may be named where the version wants its id. */
#pragma once

#include "broker/check/term.h"
#include "protocol/codec/json.h"

constexpr int ANY_VERSION = INT16_MIN;

struct shaper {
    int version;
    json_t *topic_ids; /* By name. Gains a made-up id for each unknown name. May be NULL. */
    /* Both gain what the message names, unless NULL: a list of groups, and an object of topics. */
    json_t *groups;
    json_t *topics;
    struct problem *problem;
};

/* Puts each field where the version has it, ready for message_from_json(). `defaults`, which may
 * be NULL, fill gaps, and are dropped if the version lacks them. The caller owns the result. */
[[nodiscard]] json_t *shape_message(const struct shaper *shaper, const struct schema *schema,
                                    json_t *fields, json_t *defaults);

/* Learns the topic ids that a reply gives, and adds the names that its version leaves out. */
void shape_reply(const struct shaper *shaper, const struct schema *schema, json_t *reply);

/* Whether the version can carry all the fields of an object, nulls included. */
bool shape_fits(const struct schema *schema, int version, const struct term *object);

/* The field of that name that is nearest the top, or NULL. */
const struct field *shape_find(const struct schema *schema, int version, const char *name);
/* Fails, suggesting a name, unless some version has the field. */
[[nodiscard]] bool shape_knows(const struct schema *schema, const char *name,
                               struct problem *problem);

/* A new list of the values under that key, from the topmost level that has any. */
json_t *shape_gather(json_t *message, const char *key);
/* Lends the first of them, or gives NULL. */
json_t *shape_first(json_t *message, const char *key);
