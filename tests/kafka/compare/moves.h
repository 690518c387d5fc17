/* Draws random statements from the `define moves` block of a scenario file.
 *
 * Each line of the block is a weight and a template. In a template, <a|b|c> is one of these, and
 * <10% a|b> is one of these a tenth of the time and otherwise nothing. They nest. %me is the client
 * whose turn it is, and " ; " separates statements, which stop at the first error, or
 * at a leading `check` that fails. A request is sent at a random version that can carry it, or at
 * one from Api@3-7. */
#pragma once

#include "broker/base/random.h"
#include "broker/check/source.h"
#include "broker/check/target.h"

/* The statements of one move, each request pinned to a version and not awaited. Gives NULL, with
 * the problem set, if the template has a mistake. */
struct step *moves_draw(const struct line *moves, const char *actor, const struct target *target,
                        struct random *random, struct arena *arena, struct problem *problem);
