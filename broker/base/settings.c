#include "broker/base/settings.h"

#include <assert.h>
#include <strings.h>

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

static const char scope_prefix[] = "listener.name.";

const char *settings_without_listener(const char *name)
{
    const char *dot = bytes_starts_with(bytes_of(name), bytes_of(scope_prefix))
                          ? strchr(name + strlen(scope_prefix), '.')
                          : NULL;
    return dot != NULL ? dot + 1 : name;
}

static bool may_be_scoped(enum setting_id id)
{
    return id == SETTING_ID_max_connections ||
           (id >= SETTING_ID_ssl_keystore_location && id <= SETTING_ID_sasl_enabled_mechanisms);
}

const struct setting_row *settings_find(struct bytes name)
{
    if (!bytes_starts_with(name, bytes_of(scope_prefix)))
        return setting_find(broker_settings, name);
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        size_t size = strlen(rows[id].name);
        if (may_be_scoped(id) && name.size > strlen(scope_prefix) + size + 1 &&
            name.data[name.size - size - 1] == '.' &&
            memcmp(name.data + name.size - size, rows[id].name, size) == 0)
            return &rows[id];
    }
    return NULL;
}

static bool set_scoped(struct settings *settings, const struct setting_row *row, const char *name,
                       const char *value, struct problem *problem)
{
    struct settings scratch;
    if (!setting_parse(row, bytes_of(value), &scratch, NULL, problem))
        return false;
    const char *scope = name + strlen(scope_prefix);
    struct scoped_setting *scoped = arena_alloc(&settings->arena, sizeof *scoped);
    *scoped = (struct scoped_setting){
        .scope = arena_copy(&settings->arena,
                            (struct bytes){scope, strlen(scope) - strlen(row->name) - 1})
                     .data,
        .id = setting_id_of(row),
        .value = setting_normalize(row, bytes_of(value), &settings->arena).data,
        .next = settings->scoped,
    };
    settings->scoped = scoped;
    return true;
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
    const struct setting_row *row = settings_find(bytes_of(name));
    if (row == NULL)
        return unknown(name, problem);
    if (strcmp(name, row->name) != 0)
        return set_scoped(settings, row, name, value, problem);
    if (!setting_parse(row, bytes_of(value), settings, &settings->arena, problem))
        return false;
    settings->given[row - rows] = setting_normalize(row, bytes_of(value), &settings->arena).data;
    return true;
}

const char *settings_text(const struct settings *settings, enum setting_id id)
{
    return settings->given[id] != NULL ? settings->given[id] : rows[id].usual;
}

const char *settings_scoped_text(const struct settings *settings, const char *scope,
                                 enum setting_id id)
{
    for (const struct scoped_setting *each = settings->scoped; each != NULL; each = each->next)
        if (each->id == id && strcasecmp(each->scope, scope) == 0)
            return each->value;
    return NULL;
}

const char *settings_listener_text(const struct settings *settings, const char *listener,
                                   enum setting_id id)
{
    const char *own = settings_scoped_text(settings, listener, id);
    return own != NULL ? own : settings_text(settings, id);
}

void settings_free(struct settings *settings)
{
    arena_free(&settings->arena);
}
