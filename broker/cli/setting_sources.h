/* Gathers settings from a file, from variables and from options, each outranking the one before. */
#pragma once

#include "broker/base/logger.h"
#include "broker/base/settings.h"
#include "protocol/support/buffer.h"

enum setting_source {
    FROM_DEFAULTS,
    FROM_FILE,
    FROM_VARIABLES,
    FROM_OPTIONS,
};

/* Set the first three members and zero the rest. End with sources_finish(). */
struct sources {
    struct settings *settings;
    struct logger *logger;
    struct problem *problem;
    enum setting_source source_of[SETTING_COUNT];
    struct buffer ignored; /* The names that do not apply, with commas between. */
};

[[nodiscard]] bool sources_read_file(struct sources *sources, const char *path);
[[nodiscard]] bool sources_read_variables(struct sources *sources, char **environment);
/* `option` is how the user spelt it, for messages. */
[[nodiscard]] bool sources_read_option(struct sources *sources, const char *option,
                                       const char *name, const char *value);

/* If `succeeded`, says what was ignored. Returns `succeeded`. */
[[nodiscard]] bool sources_finish(struct sources *sources, bool succeeded);
