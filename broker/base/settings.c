#include "broker/base/settings.h"

#include <assert.h>

#include "protocol/support/nearest.h"

static const struct setting_row rows[] = {
#define SETTING(...) SETTING_ROW(struct settings, __VA_ARGS__),
#include "broker/base/settings/all.def"
#undef SETTING
};

const struct setting_table broker_settings = {rows, SETTING_COUNT};

void settings_init(struct settings *settings)
{
    *settings = (struct settings){0};
    for (const struct setting_row *row = rows; row < rows + SETTING_COUNT; row++) {
        struct problem problem;
        bool valid = row->usual == NULL ||
                     setting_parse(row, bytes_of(row->usual), settings, &settings->arena, &problem);
        assert(valid);
        (void)valid;
    }
}

static bool unknown(const char *name, struct problem *problem)
{
    struct nearest nearest = {.wanted = bytes_of(name)};
    for (size_t i = 0; i < SETTING_COUNT; i++)
        nearest_offer(&nearest, rows[i].name);
    return problem_set(problem, "there is no setting %s; did you mean %s?", name, nearest.name);
}

bool settings_set(struct settings *settings, const char *name, const char *value,
                  struct problem *problem)
{
    const struct setting_row *row = setting_find(broker_settings, bytes_of(name));
    if (row == NULL)
        return unknown(name, problem);
    if (!setting_parse(row, bytes_of(value), settings, &settings->arena, problem))
        return false;
    settings->given[row - rows] = setting_normalize(row, bytes_of(value), &settings->arena).data;
    return true;
}

const char *settings_text(const struct settings *settings, enum setting_id id)
{
    return settings->given[id] != NULL ? settings->given[id] : rows[id].usual;
}

void settings_free(struct settings *settings)
{
    arena_free(&settings->arena);
}
