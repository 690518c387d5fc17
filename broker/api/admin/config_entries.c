#include "broker/api/admin/config_entries.h"

#include "broker/base/kafka_settings.h"

struct config_value_entry_array config_entries_of(struct call *call, enum resource_type type,
                                                  struct bytes name)
{
    const struct env *env = &call->broker->env;
    struct arena *arena = call->exchange.arena;
    struct config_value_entry_array entries = {0};
    if (type == RESOURCE_TOPIC) {
        const struct topic *topic = resolve_topic(call, ACL_DESCRIBE_CONFIGS, name).topic;
        if (topic != NULL)
            FOR_EACH (override, topic->overrides)
                *config_value_entry_add(arena, &entries) =
                    (struct config_value_entry){override->name, override->value};
        return entries;
    }

    struct config_value_entry_array stored = configs_entries(env->configs, type, name);
    FOR_EACH (entry, stored)
        *config_value_entry_add(arena, &entries) = *entry;
    /* Kafka 4 always holds this one as a setting of the whole cluster. */
    if (type == RESOURCE_BROKER && name.size == 0)
        config_entries_put(&entries, BYTES("min.insync.replicas"),
                           bytes_of(settings_text(env->settings, SETTING_ID_min_insync_replicas)),
                           arena);
    return entries;
}

struct bytes config_entries_get(struct config_value_entry_array entries, struct bytes name)
{
    FOR_EACH (entry, entries)
        if (bytes_equal(entry->name, name))
            return entry->value;
    return NULL_BYTES;
}

void config_entries_put(struct config_value_entry_array *entries, struct bytes name,
                        struct bytes value, struct arena *arena)
{
    FOR_EACH (entry, *entries) {
        if (!bytes_equal(entry->name, name))
            continue;
        if (bytes_is_null(value))
            *entry = entries->items[--entries->count];
        else
            entry->value = value;
        return;
    }
    if (!bytes_is_null(value))
        *config_value_entry_add(arena, entries) = (struct config_value_entry){name, value};
}

struct topic_record_override_array
config_entries_as_overrides(struct config_value_entry_array entries, struct arena *arena)
{
    struct topic_record_override_array overrides = {0};
    FOR_EACH (entry, entries)
        *topic_record_override_add(arena, &overrides) =
            (struct topic_record_override){entry->name, entry->value};
    return overrides;
}

bool config_entry_is_dynamic(const char *name)
{
    const struct setting_row *row = settings_find(bytes_of(name));
    for (size_t i = 0; row != NULL && i < topic_settings.count; i++) {
        const struct synonym *first = topic_setting_synonyms(&topic_settings.rows[i]);
        if (first->factor != 0 && first->id == setting_id_of(row))
            return true;
    }
    if (row != NULL && strcmp(name, row->name) != 0)
        return setting_id_of(row) == SETTING_ID_max_connections;
    return kafka_setting_is_dynamic(name) || (row == NULL && !kafka_has_setting(name));
}
