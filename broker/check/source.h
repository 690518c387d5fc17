/* Scenario files, built in or on disk, split into blocks of statements. */
#pragma once

#include "broker/check/step.h"

/* One statement, without its comment, and joined with the lines that continue it. */
struct line {
    struct position position;
    const char *text;
    struct line *body; /* Of a `scenario` or a `define`. */
    struct line *next;
};

struct source {
    const char *path;
    struct line *lines;
    struct source *next;
};

/* Zero it to begin, and free its arena to end. */
struct sources {
    struct source *loaded;
    struct arena arena;
};

/* Each gives NULL, with the problem set, on failure. Loading a file again gives the same result. */

/* `name` is relative to protocol/scenarios, without ".scenario". */
[[nodiscard]] const struct source *sources_built_in(struct sources *sources, const char *name,
                                                    struct problem *problem);
[[nodiscard]] const struct source *sources_read(struct sources *sources, const char *path,
                                                struct problem *problem);
/* A name that ends in ".scenario" is a file beside `from`, and any other is built in. */
[[nodiscard]] const struct source *sources_include(struct sources *sources, const char *from,
                                                   const char *name, struct problem *problem);

/* The name of the nth built-in file, in the arena, or NULL past the last. */
const char *sources_built_in_name(struct sources *sources, size_t index);

/* What follows `keyword` if the line starts with it, or else NULL. */
const char *source_line_after(const struct line *line, const char *keyword);
