/* Plays one run of a scenario against the target. Runs may be played side by side. */
#pragma once

#include "broker/check/plan.h"
#include "broker/check/value.h"
#include "broker/check/visit.h"

struct script_run {
    const struct step *steps;
    const struct plan *plan;
    int run;
    const char *prefix;        /* Of every name that it may create. Unique to this run. */
    struct buffer *transcript; /* Gains every request and reply. May be NULL. */
};

struct player {
    const struct script_run *script_run;
    const struct step *step;
    struct visit *visit;
    struct scope scope;
    struct problem problem;
    struct actor_reply reply; /* The current step's, if it has had one. */
};

/* Borrows the target and the run until player_end(), which cleans up the broker. */
void player_begin(struct player *player, const struct target *target,
                  const struct script_run *script_run);
void player_end(struct player *player);

/* Plays the run's steps, or later ones, to which all its rules apply. On failure, appends
 * lines to `failure` that say where and how. */
[[nodiscard]] bool player_play(struct player *player, const struct step *steps,
                               struct buffer *failure);
/* Reads a client's next reply into player->reply, whatever it says. */
[[nodiscard]] enum arrival player_receive(struct player *player, const char *actor, int timeout_ms);
