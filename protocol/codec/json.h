/* Messages as JSON, in both directions, under the names in their declarations.
 *
 * Error codes go by name, ids as Kafka prints them, and records as a list of batches (see
 * batch_view.msg). Strings and bytes are JSON strings if they are UTF-8, and otherwise
 * {"hex": "00ff"}. The caller owns every json_t that is returned. Safe on any thread. */
#pragma once

#include <jansson.h>

#include "protocol/codec/schema.h"
#include "protocol/support/problem.h"

/* Holds only the fields that the version has. A secret that is not null becomes "(hidden)". */
json_t *message_to_json(const struct schema *schema, int version, const void *message);

/* A list of the whole batches at the front of `stream`, each with its records. Compressed
 * ones are opened up to 32 MiB here, and 4 MiB in all of a message; the rest show their payload. */
json_t *batches_to_json(struct bytes stream);

/* Absent fields keep their defaults, and a number or boolean may stand for text. The message is in
 * the arena and borrows nothing from `json`. Returns NULL, and names the field, if a key is unknown
 * or a value does not fit. */
[[nodiscard]] void *message_from_json(const struct schema *schema, const json_t *json,
                                      struct arena *arena, struct problem *problem);

json_t *bytes_to_json(struct bytes bytes);
/* Whether bytes_to_json() could have given this. */
bool json_holds_bytes(const json_t *json);
/* Copies into the arena. Returns false unless json_holds_bytes(). */
[[nodiscard]] bool bytes_from_json(const json_t *json, struct arena *arena, struct bytes *bytes);
