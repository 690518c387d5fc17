#include "broker/base/settings.h"

#include <stdlib.h>

#define PARSE_BOOL(text) (strcmp(text, "true") == 0)
#define PARSE_INT(text) (int32_t) strtol(text, NULL, 10)
#define PARSE_LONG(text) strtoll(text, NULL, 10)
#define PARSE_TEXT(text) arena_copy(&settings->arena, bytes_of(text)).data

void settings_init(struct settings *settings)
{
    *settings = (struct settings){0};
#define SETTING(field, name, type, usual, least, most, help) settings->field = PARSE_##type(usual);
#include "broker/base/settings/all.def"
#undef SETTING
}

bool settings_set(struct settings *settings, const char *name, const char *value,
                  struct problem *problem)
{
#define SETTING(field, row_name, type, usual, least, most, help)                                   \
    if (strcmp(name, row_name) == 0) {                                                             \
        settings->field = PARSE_##type(value);                                                     \
        return true;                                                                               \
    }
#include "broker/base/settings/all.def"
#undef SETTING
    return problem_set(problem, "unknown setting %s", name);
}

void settings_free(struct settings *settings)
{
    arena_free(&settings->arena);
}
