/* Kafka reads subscription patterns with RE2/J. This rewrites one for PCRE2, so that it matches the
 * same topic names, and refuses what RE2/J refuses. */
#pragma once

#include "protocol/support/buffer.h"

/* Returns NULL, or RE2/J's description of the fault. */
const char *re2_to_pcre(struct bytes pattern, struct buffer *out);
