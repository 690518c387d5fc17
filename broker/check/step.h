/* One statement of a scenario, after its macros and loops are expanded. */
#pragma once

#include "broker/check/term.h"
#include "protocol/codec/schema.h"

enum step_kind {
    STEP_REQUEST,
    STEP_RECEIVE,
    STEP_WAITING,
    STEP_DISCONNECT,
    STEP_RAW,
    STEP_TOPIC,
    STEP_SLEEP,
    STEP_SET,
    STEP_CHECK,
    STEP_DEFAULT,
    STEP_KEEP,
    STEP_VERSIONS,
    STEP_NEEDS,
};

enum step_ending {
    ENDING_REPLY,
    ENDING_LATER,   /* & */
    ENDING_NOTHING, /* -> nothing */
    ENDING_CLOSED,  /* -> closed */
};

/* A `when`, within those of `outer`. */
struct condition {
    const struct api_spec *api;
    struct versions versions;
    const struct condition *outer;
};

/* Where a statement stands in the scenario itself. For a macro's statements, that is its use. */
struct position {
    const char *path;
    int line;
};

struct step {
    enum step_kind kind;
    struct position position;
    const char *text;
    const struct condition *condition;
    bool retries;

    const char *actor;
    const struct api_spec *api;
    bool is_pinned;
    struct versions versions; /* Of `versions`, or the one that Api@N pins. */
    struct term *fields;
    enum step_ending ending;
    struct term *expected;
    struct step *next;
};

/* Fills the rest of the step from its text. */
[[nodiscard]] bool step_parse(struct step *step, struct arena *arena, struct problem *problem);
bool step_is_keyword(struct bytes word);

/* Reads "Api RANGE" and advances *text. */
[[nodiscard]] bool step_parse_condition(const char **text, struct condition *condition,
                                        struct problem *problem);

/* The next word, with its brackets and quotes whole. Advances *text past it and any spaces. */
struct bytes step_take_word(const char **text);
