/* The broker's settings. One row each, in settings/, drives parsing, help and DescribeConfigs. */
#pragma once

#include "broker/base/setting_value.h"

/* SETTING_ID_port, and so on: each row's place in the table. */
enum setting_id {
#define SETTING(field, ...) SETTING_ID_##field,
#include "broker/base/settings/all.def"
#undef SETTING
    SETTING_COUNT
};

/* listener.name.SCOPE.NAME, where the scope is LISTENER or LISTENER.MECHANISM. */
struct scoped_setting {
    const char *scope;
    enum setting_id id;
    const char *value;
    const struct scoped_setting *next;
};

struct settings {
#define SETTING(field, name, type, usual, least, most, help) SETTING_C_TYPE_##type field;
#include "broker/base/settings/all.def"
#undef SETTING
    const char *given[SETTING_COUNT]; /* What each was set to, or NULL if it is at its default. */
    const struct scoped_setting *scoped; /* The latest first. */
    struct arena arena;                  /* Holds the texts. */
};

/* The bits of group.coordinator.rebalance.protocols. */
enum {
    REBALANCE_PROTOCOL_CLASSIC = 1 << 0,
    REBALANCE_PROTOCOL_CONSUMER = 1 << 1,
};

extern const struct setting_table broker_settings;

static inline enum setting_id setting_id_of(const struct setting_row *row)
{
    return (enum setting_id)(row - broker_settings.rows);
}

/* Every setting at its default; one that has none is zero. End with settings_free(). */
void settings_init(struct settings *settings);
/* What follows listener.name.LISTENER., or else the whole name. */
const char *settings_without_listener(const char *name);
/* The row that a name sets, or NULL. TLS, SASL and max.connections may be scoped to a listener. */
const struct setting_row *settings_find(struct bytes name);
/* Copies `value`. A failure changes nothing. */
[[nodiscard]] bool settings_set(struct settings *settings, const char *name, const char *value,
                                struct problem *problem);
/* The value in force, or NULL for a setting that has no default and was not set. */
const char *settings_text(const struct settings *settings, enum setting_id id);
/* What was set for this scope alone, or NULL. */
const char *settings_scoped_text(const struct settings *settings, const char *scope,
                                 enum setting_id id);
/* That, or else the value for all listeners. */
const char *settings_listener_text(const struct settings *settings, const char *listener,
                                   enum setting_id id);
void settings_free(struct settings *settings);
