/* Record batches to and from the plain structs of batch_view.msg. */
#pragma once

#include "protocol/codec/batch_view.msg.h"
#include "protocol/support/buffer.h"
#include "protocol/support/problem.h"

/* Opens the whole batches at the front of `stream`, borrowing from it and from the arena. A batch
 * whose records cannot be read has its body in `payload`, and so has a compressed one that
 * would take more than is left of *budget. */
struct batch_view_array batch_views_open(struct bytes stream, size_t *budget, struct arena *arena);

/* Appends the batch exactly as described, defects included. */
[[nodiscard]] bool batch_view_build(const struct batch_view *view, struct buffer *out,
                                    struct problem *problem);
