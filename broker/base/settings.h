/* The broker's settings. One row each, in settings/, drives parsing, help and DescribeConfigs. */
#pragma once

#include "protocol/support/arena.h"
#include "protocol/support/problem.h"

#define SETTING_C_TYPE_BOOL bool
#define SETTING_C_TYPE_INT int32_t
#define SETTING_C_TYPE_LONG int64_t
#define SETTING_C_TYPE_TEXT const char *

struct settings {
#define SETTING(field, name, type, usual, least, most, help) SETTING_C_TYPE_##type field;
#include "broker/base/settings/all.def"
#undef SETTING
    struct arena arena; /* Holds the texts. */
};

/* Every setting at its default. End with settings_free(). */
void settings_init(struct settings *settings);
bool settings_set(struct settings *settings, const char *name, const char *value,
                  struct problem *problem);
void settings_free(struct settings *settings);
