/* The settings in force for one group: the broker's, with the group's own on top. */
#pragma once

#include "broker/base/settings.h"

/* It owns nothing, and the fields of texts stay NULL. */
struct group_config {
#define GROUP_SETTING(field, name, type, ...) SETTING_C_TYPE_##type field;
#include "broker/base/group_config.def"
#undef GROUP_SETTING
};

extern const struct setting_table group_settings;

/* A group with no settings of its own. */
void group_config_init(struct group_config *config, const struct settings *settings);
/* Both fail in Kafka's words. Check once all of a group's settings are set. */
[[nodiscard]] bool group_config_set(struct group_config *config, const struct settings *settings,
                                    struct bytes name, struct bytes value, struct problem *problem);
[[nodiscard]] bool group_config_check(const struct group_config *config, struct problem *problem);
/* For a stored setting: one outside the range that the broker now allows moves into it. */
void group_config_apply(struct group_config *config, const struct settings *settings,
                        struct bytes name, struct bytes value);

/* The broker setting that a group's follows, or NULL. */
const struct setting_row *group_setting_synonym(const struct setting_row *row);
