#include "broker/base/configs.h"

#include <stdlib.h>

#include "protocol/support/map.h"

struct resource {
    struct bytes name;
    struct config_value_entry_array entries;
    struct group_config group_config;
    UT_hash_handle hh;
};

struct configs {
    const struct settings *at_start;
    struct store *store;
    struct settings in_force;
    struct group_config usual_group;
    struct resource *nodes;
    struct resource *groups;
};

static struct resource *find(const struct configs *configs, enum resource_type type,
                             struct bytes name)
{
    struct resource *head = type == RESOURCE_GROUP ? configs->groups : configs->nodes;
    struct resource *found;
    MAP_FIND(hh, head, name, found);
    return found;
}

static struct resource *resource_new(struct bytes name, struct config_value_entry_array entries)
{
    struct resource *resource = xcalloc(1, sizeof *resource);
    resource->name = bytes_dup(name);
    resource->entries.items = xcalloc((size_t)entries.count, sizeof *entries.items);
    FOR_EACH (entry, entries)
        resource->entries.items[resource->entries.count++] =
            (struct config_value_entry){bytes_dup(entry->name), bytes_dup(entry->value)};
    return resource;
}

static void resource_remove(struct resource **head, struct resource *resource)
{
    HASH_DEL(*head, resource);
    FOR_EACH (entry, resource->entries) {
        bytes_free(entry->name);
        bytes_free(entry->value);
    }
    free(resource->entries.items);
    bytes_free(resource->name);
    free(resource);
}

static void refresh_group(struct configs *configs, struct resource *group)
{
    group->group_config = configs->usual_group;
    FOR_EACH (entry, group->entries)
        group_config_apply(&group->group_config, &configs->in_force, entry->name, entry->value);
}

static void overlay(struct settings *settings, struct config_value_entry_array entries)
{
    /* Kafka's settings that have no row here are only kept. */
    struct problem unused;
    FOR_EACH (entry, entries)
        if (settings_find(entry->name) != NULL)
            (void)settings_set(settings, entry->name.data, entry->value.data, &unused);
}

static void refresh_all(struct configs *configs)
{
    settings_free(&configs->in_force);
    configs->in_force = *configs->at_start;
    configs->in_force.arena = (struct arena){0};

    const struct resource *all_nodes = find(configs, RESOURCE_BROKER, BYTES(""));
    if (all_nodes != NULL)
        overlay(&configs->in_force, all_nodes->entries);
    for (const struct resource *node = configs->nodes; node != NULL; node = node->hh.next)
        if (node != all_nodes)
            overlay(&configs->in_force, node->entries);

    group_config_init(&configs->usual_group, &configs->in_force);
    for (struct resource *group = configs->groups; group != NULL; group = group->hh.next)
        refresh_group(configs, group);
}

static void apply_record(void *owner, const void *record_key, const void *record_value)
{
    struct configs *configs = owner;
    const struct config_key *key = record_key;
    const struct config_value *value = record_value;
    bool is_group = key->resource_type == RESOURCE_GROUP;
    struct resource **head = is_group ? &configs->groups : &configs->nodes;

    /* The new entries may borrow from the old. */
    struct resource *old = find(configs, key->resource_type, key->name);
    struct resource *fresh = value != NULL ? resource_new(key->name, value->entries) : NULL;
    if (old != NULL)
        resource_remove(head, old);
    if (fresh != NULL)
        MAP_ADD(hh, *head, fresh->name, fresh);

    if (!is_group)
        refresh_all(configs);
    else if (fresh != NULL)
        refresh_group(configs, fresh);
}

static const struct record_type config_record = {
    .id = FIRST_BROKER_RECORD + 7,
    .name = "config",
    .key = &config_key_schema,
    .value = &config_value_schema,
    .apply = apply_record,
};

struct configs *configs_new(const struct settings *at_start, struct store *store)
{
    struct configs *configs = xcalloc(1, sizeof *configs);
    configs->at_start = at_start;
    configs->store = store;
    refresh_all(configs);
    store_register(store, &config_record, configs);
    return configs;
}

void configs_free(struct configs *configs)
{
    if (configs == NULL)
        return;
    while (configs->nodes != NULL)
        resource_remove(&configs->nodes, configs->nodes);
    while (configs->groups != NULL)
        resource_remove(&configs->groups, configs->groups);
    settings_free(&configs->in_force);
    free(configs);
}

const struct settings *configs_settings(const struct configs *configs)
{
    return &configs->in_force;
}

const struct settings *configs_settings_at_start(const struct configs *configs)
{
    return configs->at_start;
}

const struct group_config *configs_of_group(const struct configs *configs, struct bytes group_id)
{
    const struct resource *group = find(configs, RESOURCE_GROUP, group_id);
    return group != NULL ? &group->group_config : &configs->usual_group;
}

struct config_value_entry_array configs_entries(const struct configs *configs,
                                                enum resource_type type, struct bytes name)
{
    const struct resource *resource = find(configs, type, name);
    return resource != NULL ? resource->entries : (struct config_value_entry_array){0};
}

struct bytes_array configs_list_groups(const struct configs *configs, struct arena *arena)
{
    struct bytes_array names = {0};
    for (const struct resource *group = configs->groups; group != NULL; group = group->hh.next)
        bytes_array_add(arena, &names, group->name);
    return names;
}

size_t configs_group_count(const struct configs *configs)
{
    return HASH_COUNT(configs->groups);
}

bool configs_replace(struct configs *configs, enum resource_type type, struct bytes name,
                     struct config_value_entry_array entries)
{
    const struct config_key key = {.resource_type = (int8_t)type, .name = name};
    const struct config_value value = {.entries = entries};
    store_stage(configs->store, &config_record, &key, entries.count > 0 ? &value : NULL);
    return store_commit(configs->store);
}
