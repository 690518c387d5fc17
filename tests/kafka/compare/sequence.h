/* Plays one random sequence against muster and Kafka in step, and compares every reply. */
#pragma once

#include "broker/check/plan.h"
#include "broker/check/source.h"

enum {
    MUSTER,
    KAFKA,
    SIDE_COUNT
};

struct sequence {
    const struct target *targets; /* Indexed by side. */
    const struct step *opening;
    const struct plan *plan;
    const struct line *moves;
    const char *prefix;
    json_t *variables; /* Given to both sides. */
    uint64_t seed;
    int settle_ms; /* How long a request that is not answered is given to take effect. */

    struct buffer story; /* What was sent and answered, and any difference. */
    int replies_compared;
};

enum sequence_end {
    SEQUENCE_AGREES,
    SEQUENCE_PARTS_BY_CHANCE,  /* Agrees up to a choice that Kafka leaves to random ids. */
    SEQUENCE_PARTS_ON_PURPOSE, /* Agrees up to a documented difference. */
    SEQUENCE_DIFFERS,
    SEQUENCE_END_COUNT,
};

enum sequence_end sequence_play(struct sequence *sequence);
