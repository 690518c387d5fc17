/* Frames for the runner: what surrounds a message, and the ways to spoil it on purpose. */
#pragma once

#include "broker/check/visit.h"
#include "protocol/codec/frame.h"

/* Moves the envelope's keys out of `fields`, into a new object. */
json_t *envelope_take(json_t *fields);

/* Appends the frame. `header` holds the usual values, and ends up with those that were sent. */
[[nodiscard]] bool envelope_seal(json_t *envelope, const struct api_spec *api,
                                 struct request_header *header, json_t *message, struct buffer *out,
                                 struct problem *problem);

/* Set reply->api and reply->version first. Refuses a wrong correlation id and, if strict,
 * spare bytes. */
[[nodiscard]] bool envelope_open(struct bytes frame, int32_t correlation_id, bool is_strict,
                                 struct actor_reply *reply, struct problem *problem);
