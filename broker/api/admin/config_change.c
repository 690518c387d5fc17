#include "broker/api/admin/config_change.h"

#include "broker/api/lists.h"
#include "broker/base/kafka_settings.h"
#include "broker/base/topic_name.h"
#include "protocol/support/buffer.h"

/* More than any resource has rows, and few enough to search one by one. */
constexpr int MOST_ENTRIES = 500;

static bool check_size(const struct settings *settings, struct config_value_entry_array entries,
                       struct verdict *verdict)
{
    size_t size = 0;
    FOR_EACH (entry, entries)
        size += entry->name.size + entry->value.size;
    return size <= (size_t)settings->max_config_bytes ||
           verdict_refuse(verdict, KAFKA_INVALID_CONFIG,
                          "These settings take %zu bytes, and max.config.bytes allows %d.", size,
                          settings->max_config_bytes);
}

bool config_change_check_topic(const struct settings *settings,
                               struct config_value_entry_array entries, struct verdict *verdict)
{
    struct problem problem;
    struct topic_config config;
    topic_config_init(&config, settings);
    FOR_EACH (entry, entries)
        if (!topic_config_set(&config, entry->name, entry->value, &problem))
            return verdict_require(verdict, false, KAFKA_INVALID_CONFIG, &problem);
    return verdict_require(verdict, topic_config_check(&config, &problem), KAFKA_INVALID_CONFIG,
                           &problem) &&
           check_size(settings, entries, verdict);
}

static bool change_topic(struct call *call, struct config_change change,
                         struct config_value_entry_array entries, struct verdict *verdict)
{
    struct problem problem;
    struct bytes name = change.resource->resource_name;
    struct resolved_topic found = resolve_topic(call, ACL_ALTER_CONFIGS, name);
    struct topic *topic = found.topic;
    if (topic == NULL && !found.is_missing)
        return verdict_fail(verdict, found.error);
    if (name.size == 0)
        return verdict_refuse(verdict, KAFKA_INVALID_REQUEST,
                              "Default topic resources are not allowed.");
    if (!verdict_require(verdict, topic_name_check(name, &problem), KAFKA_INVALID_TOPIC_EXCEPTION,
                         &problem) ||
        !config_change_check_topic(call->broker->env.settings, entries, verdict))
        return false;
    if (topic == NULL)
        return verdict_refuse(verdict, KAFKA_UNKNOWN_TOPIC_OR_PARTITION,
                              "The topic '%.*s' does not exist.", BYTES_ARGS(name));
    return change.validate_only ||
           verdict_require_stored(
               verdict, topic_set_overrides(
                            topic, config_entries_as_overrides(entries, call->exchange.arena)));
}

static bool change_group(struct call *call, struct config_change change,
                         struct config_value_entry_array entries, struct verdict *verdict)
{
    struct problem problem;
    const struct env *env = &call->broker->env;
    struct bytes name = change.resource->resource_name;
    struct group_config config;
    if ((verdict->error = resolve_name(call, ACL_ALTER_CONFIGS, ACL_GROUP, name)) != KAFKA_NONE)
        return false;
    if (name.size == 0)
        return verdict_refuse(verdict, KAFKA_INVALID_REQUEST,
                              "Default group resources are not allowed.");
    group_config_init(&config, env->settings);
    FOR_EACH (entry, entries)
        if (!group_config_set(&config, env->settings, entry->name, entry->value, &problem))
            return verdict_require(verdict, false, KAFKA_INVALID_CONFIG, &problem);
    if (!verdict_require(verdict, group_config_check(&config, &problem), KAFKA_INVALID_CONFIG,
                         &problem) ||
        !check_size(env->settings, entries, verdict))
        return false;

    bool is_new =
        entries.count > 0 && configs_entries(env->configs, RESOURCE_GROUP, name).count == 0;
    if (is_new && configs_group_count(env->configs) >= (size_t)env->settings->max_configured_groups)
        return verdict_refuse(
            verdict, KAFKA_POLICY_VIOLATION,
            "%d groups have settings of their own, which is max.configured.groups.",
            env->settings->max_configured_groups);
    return change.validate_only ||
           verdict_require_stored(verdict,
                                  configs_replace(env->configs, RESOURCE_GROUP, name, entries));
}

static bool check_node_entry(struct call *call, const struct config_value_entry *entry,
                             struct verdict *verdict)
{
    struct problem problem;
    const char *name = arena_copy(call->exchange.arena, entry->name).data;
    const char *value = arena_copy(call->exchange.arena, entry->value).data;
    const struct setting_row *row = settings_find(entry->name);
    struct settings scratch;
    if (!kafka_setting_check(name, value, &problem))
        return verdict_require(verdict, false, KAFKA_INVALID_REQUEST, &problem);
    if (strlen(name) != entry->name.size || !config_entry_is_dynamic(name))
        return verdict_refuse(verdict, KAFKA_INVALID_REQUEST,
                              "Cannot update these configs dynamically: [%s]", name);
    return row == NULL ||
           verdict_require(verdict, setting_parse(row, entry->value, &scratch, NULL, &problem),
                           KAFKA_INVALID_REQUEST, &problem);
}

static bool change_node(struct call *call, struct config_change change, struct bytes name,
                        struct config_value_entry_array entries, struct verdict *verdict)
{
    const struct env *env = &call->broker->env;
    const struct bytes min_in_sync = BYTES("min.insync.replicas");
    FOR_EACH (entry, entries)
        if (!check_node_entry(call, entry, verdict))
            return false;
    if (bytes_is_null(config_entries_get(entries, min_in_sync)) == (name.size == 0))
        return verdict_refuse(verdict, KAFKA_INVALID_CONFIG, "%s while ELR is enabled.",
                              name.size == 0
                                  ? "Cluster-level min.insync.replicas cannot be removed"
                                  : "Broker-level min.insync.replicas cannot be altered");
    if (!check_size(env->settings, entries, verdict))
        return false;

    /* Stored, the value from the start would outlast a restart with another. */
    const struct settings *at_start = configs_settings_at_start(env->configs);
    if (bytes_equal(config_entries_get(entries, min_in_sync),
                    bytes_of(settings_text(at_start, SETTING_ID_min_insync_replicas))))
        config_entries_put(&entries, min_in_sync, NULL_BYTES, call->exchange.arena);
    if (change.validate_only)
        return true;
    if (!verdict_require_stored(verdict,
                                configs_replace(env->configs, RESOURCE_BROKER, name, entries)))
        return false;
    cluster_reload_configs(call->broker->cluster);
    return true;
}

static struct bytes edit_list(struct bytes list,
                              const struct incremental_alter_configs_request_config *edit,
                              struct arena *arena)
{
    struct buffer edited = {0};
    struct bytes item;
    bool appends = edit->config_operation == CONFIG_APPEND;
    for (struct bytes rest = list; list_next_item(&rest, &item);)
        if (appends || list_index_of(edit->value, item) < 0)
            buffer_printf(&edited, "%s%.*s", edited.size > 0 ? "," : "", BYTES_ARGS(item));
    for (struct bytes rest = edit->value; appends && list_next_item(&rest, &item);)
        if (list_index_of(buffer_bytes(&edited), item) < 0)
            buffer_printf(&edited, "%s%.*s", edited.size > 0 ? "," : "", BYTES_ARGS(item));
    struct bytes result = arena_copy(arena, buffer_bytes(&edited));
    buffer_free(&edited);
    return result;
}

static bool apply_edit(struct call *call, enum resource_type type,
                       const struct incremental_alter_configs_request_config *edit,
                       struct config_value_entry_array *entries, struct verdict *verdict)
{
    struct bytes value = edit->config_operation == CONFIG_DELETE ? NULL_BYTES : edit->value;
    if (edit->config_operation < CONFIG_SET || edit->config_operation > CONFIG_SUBTRACT)
        return verdict_refuse(verdict, KAFKA_INVALID_REQUEST, "Unknown operations type %d",
                              edit->config_operation);

    if (edit->config_operation >= CONFIG_APPEND) {
        bool appends = edit->config_operation == CONFIG_APPEND;
        const struct setting_row *row = setting_find(type == RESOURCE_TOPIC   ? topic_settings
                                                     : type == RESOURCE_GROUP ? group_settings
                                                                              : broker_settings,
                                                     edit->name);
        bool is_list =
            row != NULL && (row->type == SETTING_TYPE_LIST || row->type == SETTING_TYPE_CHOICES);
        if (!is_list && type == RESOURCE_BROKER)
            return verdict_refuse(verdict, KAFKA_INVALID_CONFIG,
                                  "Config value %s is not allowed for config key: %.*s",
                                  appends ? "append" : "subtract", BYTES_ARGS(edit->name));
        if (!is_list)
            return verdict_refuse(verdict, KAFKA_INVALID_CONFIG,
                                  "Can't %s to key %.*s because its type is not LIST.",
                                  appends ? "APPEND" : "SUBTRACT", BYTES_ARGS(edit->name));
        struct bytes list = config_entries_get(*entries, edit->name);
        value = edit_list(bytes_is_null(list) ? bytes_of(row->usual) : list, edit,
                          call->exchange.arena);
    }
    if (value.size > INT16_MAX)
        return verdict_refuse(
            verdict, KAFKA_INVALID_CONFIG,
            "The configuration value cannot be added because it exceeds the maximum value "
            "size of 32767 bytes.");
    config_entries_put(entries, edit->name, value, call->exchange.arena);
    return entries->count <= MOST_ENTRIES ||
           verdict_refuse(verdict, KAFKA_INVALID_CONFIG, "No resource can have over %d settings.",
                          MOST_ENTRIES);
}

static bool check_edits(struct call *call,
                        const struct incremental_alter_configs_request_resource *resource,
                        struct verdict *verdict)
{
    const uint8_t *occurrences = FIND_REPEATS(resource->configs, name, call->exchange.arena);
    for (int32_t i = 0; i < resource->configs.count; i++)
        if (occurrences[i] != OCCURS_ONCE)
            return verdict_refuse(verdict, KAFKA_INVALID_REQUEST,
                                  "Error due to duplicate config keys");
    FOR_EACH (edit, resource->configs)
        if (edit->config_operation != CONFIG_DELETE && bytes_is_null(edit->value))
            return verdict_refuse(verdict, KAFKA_INVALID_REQUEST,
                                  "Null value not supported for : %.*s", BYTES_ARGS(edit->name));
    return true;
}

/* Also spells a node's id in the one way that it is stored. */
static bool check_target(struct call *call, int type, struct bytes *name, struct verdict *verdict)
{
    int64_t id;
    if (type == RESOURCE_BROKER_LOGGER || type == RESOURCE_CLIENT_METRICS)
        return verdict_refuse(verdict, KAFKA_INVALID_REQUEST, "muster has no %s to configure.",
                              type == RESOURCE_BROKER_LOGGER ? "loggers" : "client metrics");
    if (type != RESOURCE_TOPIC && type != RESOURCE_GROUP && type != RESOURCE_BROKER)
        return verdict_refuse(verdict, KAFKA_INVALID_REQUEST, "Unknown resource type %d", type);
    if (type != RESOURCE_BROKER || name->size == 0)
        return true;
    if (!bytes_to_integer(*name, &id))
        return verdict_refuse(verdict, KAFKA_INVALID_REQUEST,
                              "Node id must be an integer, but it is: %.*s", BYTES_ARGS(*name));
    if (id != call->endpoint->node_id)
        return verdict_refuse(verdict, KAFKA_INVALID_REQUEST,
                              "Unexpected broker id, expected %d, but received %.*s",
                              call->endpoint->node_id, BYTES_ARGS(*name));
    *name = arena_printf(call->exchange.arena, "%d", call->endpoint->node_id);
    return true;
}

bool config_change_apply(struct call *call, struct config_change change, struct verdict *verdict)
{
    int type = (unsigned char)change.resource->resource_type;
    struct bytes name = change.resource->resource_name;
    if (!check_edits(call, change.resource, verdict) || !check_target(call, type, &name, verdict))
        return false;

    struct config_value_entry_array entries = {0};
    if (!change.replaces_all)
        entries = config_entries_of(call, type, name);
    FOR_EACH (edit, change.resource->configs)
        if (!apply_edit(call, type, edit, &entries, verdict))
            return false;

    if (type == RESOURCE_TOPIC)
        return change_topic(call, change, entries, verdict);
    if (type == RESOURCE_GROUP)
        return change_group(call, change, entries, verdict);
    return change_node(call, change, name, entries, verdict);
}
