/* The settings that clients change while the broker runs, for groups and nodes. They are kept in
 * the journal. A topic's are kept with the topic. */
#pragma once

#include "broker/base/config_records.msg.h"
#include "broker/base/group_config.h"
#include "broker/base/store.h"

/* Kafka's numbers. */
enum resource_type {
    RESOURCE_TOPIC = 2,
    RESOURCE_BROKER = 4,
    RESOURCE_BROKER_LOGGER = 8,
    RESOURCE_CLIENT_METRICS = 16,
    RESOURCE_GROUP = 32,
};

struct configs;

/* Registers its record type. `at_start` must outlive it. */
struct configs *configs_new(const struct settings *at_start, struct store *store);
void configs_free(struct configs *configs);

/* The settings in force, at an address that never changes. Since nodes share one process, what is
 * set for one node holds for all. */
const struct settings *configs_settings(const struct configs *configs);
const struct settings *configs_settings_at_start(const struct configs *configs);

/* Never NULL. Lent until the next commit, as is all that follows. */
const struct group_config *configs_of_group(const struct configs *configs, struct bytes group_id);

/* A node's name is its id, and "" stands for all nodes. */
struct config_value_entry_array configs_entries(const struct configs *configs,
                                                enum resource_type type, struct bytes name);
/* The groups that have settings of their own. */
struct bytes_array configs_list_groups(const struct configs *configs, struct arena *arena);
size_t configs_group_count(const struct configs *configs);

/* Replaces a resource's entries, which must be valid. False if the disk has no room. */
[[nodiscard]] bool configs_replace(struct configs *configs, enum resource_type type,
                                   struct bytes name, struct config_value_entry_array entries);
