#include "broker/api/admin/config_view.h"

#include <inttypes.h>

#include "broker/base/kafka_settings.h"

/* Kafka's numbers for where a value came from, and for types. */
enum source {
    SET_FOR_TOPIC = 1,
    SET_FOR_NODE = 2,
    SET_FOR_ALL_NODES = 3,
    SET_AT_START = 4,
    NEVER_SET = 5,
    SET_FOR_GROUP = 8,
};

static const int8_t wire_types[] = {
    [SETTING_TYPE_BOOL] = 1, [SETTING_TYPE_TEXT] = 2,    [SETTING_TYPE_CHOICE] = 2,
    [SETTING_TYPE_INT] = 3,  [SETTING_TYPE_LONG] = 5,    [SETTING_TYPE_DOUBLE] = 6,
    [SETTING_TYPE_LIST] = 7, [SETTING_TYPE_CHOICES] = 7, [SETTING_TYPE_SECRET] = 9,
};

struct view {
    struct arena *arena;
    const struct settings *in_force;
    const struct settings *at_start;
    struct config_value_entry_array for_node;
    struct config_value_entry_array for_all_nodes;
    struct describe_configs_response_config_array configs;
};

static struct view view_new(struct call *call)
{
    struct arena *arena = call->exchange.arena;
    return (struct view){
        .arena = arena,
        .in_force = call->broker->env.settings,
        .at_start = configs_settings_at_start(call->broker->env.configs),
        .for_node = config_entries_of(call, RESOURCE_BROKER,
                                      arena_printf(arena, "%d", call->endpoint->node_id)),
        .for_all_nodes = config_entries_of(call, RESOURCE_BROKER, BYTES("")),
    };
}

static struct describe_configs_response_config *
add_config(struct view *view, const struct setting_row *row, struct bytes value)
{
    struct describe_configs_response_config *config =
        describe_configs_response_config_add(view->arena, &view->configs);
    bool is_secret = row->type == SETTING_TYPE_SECRET;
    *config = (struct describe_configs_response_config){
        .name = bytes_of(row->name),
        .value = is_secret ? NULL_BYTES : value,
        .config_source = NEVER_SET,
        .is_sensitive = is_secret,
        .config_type = wire_types[row->type],
        .documentation = bytes_of(row->help),
    };
    return config;
}

/* The first synonym decides the source. One with a null value is left out. */
static void add_synonym(struct view *view, struct describe_configs_response_config *config,
                        struct bytes name, struct bytes value, enum source source)
{
    if (bytes_is_null(value))
        return;
    if (config->synonyms.count == 0)
        config->config_source = (int8_t)source;
    *describe_configs_response_synonym_add(view->arena, &config->synonyms) =
        (struct describe_configs_response_synonym){name, config->is_sensitive ? NULL_BYTES : value,
                                                   (int8_t)source};
}

static void add_layers(struct view *view, struct describe_configs_response_config *config,
                       const struct setting_row *row)
{
    struct bytes name = bytes_of(row->name);
    add_synonym(view, config, name, config_entries_get(view->for_node, name), SET_FOR_NODE);
    add_synonym(view, config, name, config_entries_get(view->for_all_nodes, name),
                SET_FOR_ALL_NODES);
    add_synonym(view, config, name, bytes_of(view->at_start->given[setting_id_of(row)]),
                SET_AT_START);
    add_synonym(view, config, name, bytes_of(row->usual), NEVER_SET);
}

/* Kafka lists a setting's other units only if the setting itself has a value. */
static void add_units(struct view *view, struct describe_configs_response_config *config,
                      const struct synonym *units)
{
    if (units->factor != 0 && settings_text(view->in_force, units->id) != NULL)
        for (; units->factor != 0; units++)
            add_layers(view, config, &broker_settings.rows[units->id]);
}

/* The broker setting that decides for a topic without its own. Its factor is 0 if there is none. */
static struct synonym deciding_synonym(const struct view *view, const struct setting_row *row)
{
    const struct synonym *synonym = topic_setting_synonyms(row);
    while (synonym->factor != 0 && settings_text(view->in_force, synonym->id) == NULL)
        synonym++;
    return *synonym;
}

static struct bytes inherited_value(const struct view *view, const struct setting_row *row)
{
    struct synonym synonym = deciding_synonym(view, row);
    int64_t number;
    if (synonym.factor == 0)
        return bytes_of(row->usual);
    struct bytes text = bytes_of(settings_text(view->in_force, synonym.id));
    if (synonym.factor == 1 || !bytes_to_integer(text, &number))
        return text;
    return arena_printf(view->arena, "%" PRId64, topic_synonym_convert(synonym, number));
}

struct describe_configs_response_config_array config_view_topic(struct call *call,
                                                                struct bytes name)
{
    struct view view = view_new(call);
    struct config_value_entry_array entries = config_entries_of(call, RESOURCE_TOPIC, name);
    ARRAY_RESERVE(view.arena, &view.configs, (int32_t)topic_settings.count);
    for (size_t i = 0; i < topic_settings.count; i++) {
        const struct setting_row *row = &topic_settings.rows[i];
        struct bytes own =
            setting_normalize(row, config_entries_get(entries, bytes_of(row->name)), view.arena);
        struct bytes value = bytes_is_null(own) ? inherited_value(&view, row) : own;
        if (bytes_is_null(value))
            continue;
        struct describe_configs_response_config *config = add_config(&view, row, value);
        add_synonym(&view, config, config->name, own, SET_FOR_TOPIC);
        add_units(&view, config, topic_setting_synonyms(row));
    }
    return view.configs;
}

static enum source inherited_source(const struct view *view, const struct setting_row *row)
{
    struct synonym synonym = deciding_synonym(view, row);
    if (synonym.factor == 0)
        return NEVER_SET;
    struct bytes name = bytes_of(broker_settings.rows[synonym.id].name);
    if (!bytes_is_null(config_entries_get(view->for_node, name)))
        return SET_FOR_NODE;
    if (!bytes_is_null(config_entries_get(view->for_all_nodes, name)))
        return SET_FOR_ALL_NODES;
    return view->at_start->given[synonym.id] != NULL ? SET_AT_START : NEVER_SET;
}

struct create_topics_response_config_array
config_view_new_topic(struct call *call, struct config_value_entry_array entries)
{
    struct view view = view_new(call);
    struct create_topics_response_config_array configs = {0};
    ARRAY_RESERVE(view.arena, &configs, (int32_t)topic_settings.count);
    for (size_t i = 0; i < topic_settings.count; i++) {
        const struct setting_row *row = &topic_settings.rows[i];
        struct create_topics_response_config config = {
            .name = bytes_of(row->name),
            .value = config_entries_get(entries, bytes_of(row->name)),
            .config_source = SET_FOR_TOPIC,
        };
        if (bytes_is_null(config.value)) {
            config.value = inherited_value(&view, row);
            config.config_source = (int8_t)inherited_source(&view, row);
        }
        if (!bytes_is_null(config.value))
            *create_topics_response_config_add(view.arena, &configs) = config;
    }
    return configs;
}

struct describe_configs_response_config_array config_view_group(struct call *call,
                                                                struct bytes group_id)
{
    struct view view = view_new(call);
    struct config_value_entry_array entries = config_entries_of(call, RESOURCE_GROUP, group_id);
    for (size_t i = 0; i < group_settings.count; i++) {
        const struct setting_row *row = &group_settings.rows[i];
        const struct setting_row *synonym = group_setting_synonym(row);
        struct bytes own =
            setting_normalize(row, config_entries_get(entries, bytes_of(row->name)), view.arena);
        if (bytes_is_null(own) &&
            row->offset >= offsetof(struct group_config, consumer_assignor_offload_enable))
            continue;
        struct bytes inherited = bytes_of(
            synonym != NULL ? settings_text(view.in_force, setting_id_of(synonym)) : row->usual);
        struct describe_configs_response_config *config =
            add_config(&view, row, bytes_is_null(own) ? inherited : own);
        add_synonym(&view, config, config->name, own, SET_FOR_GROUP);
        if (synonym != NULL)
            add_layers(&view, config, synonym);
        else
            add_synonym(&view, config, config->name, inherited, NEVER_SET);
    }
    return view.configs;
}

static void add_broker_row(struct view *view, const struct setting_row *row)
{
    struct describe_configs_response_config *config =
        add_config(view, row, bytes_of(settings_text(view->in_force, setting_id_of(row))));
    config->read_only = !config_entry_is_dynamic(row->name);
    for (size_t i = 0; i < topic_settings.count; i++) {
        for (const struct synonym *unit = topic_setting_synonyms(&topic_settings.rows[i]);
             unit->factor != 0; unit++) {
            if (unit->id == setting_id_of(row)) {
                add_units(view, config, unit);
                return;
            }
        }
    }
    add_layers(view, config, row);
}

/* One that is only kept. Unless Kafka knows it, it could be anything, so it counts as a secret. */
static void add_rowless(struct view *view, const struct config_value_entry *entry)
{
    struct setting_row row = {.name = entry->name.data, .type = SETTING_TYPE_TEXT};
    if (!kafka_setting_is_dynamic(row.name))
        row.type = SETTING_TYPE_SECRET;
    struct describe_configs_response_config *config = add_config(view, &row, entry->value);
    config->config_type = 0;
    add_synonym(view, config, entry->name, config_entries_get(view->for_node, entry->name),
                SET_FOR_NODE);
    add_synonym(view, config, entry->name, config_entries_get(view->for_all_nodes, entry->name),
                SET_FOR_ALL_NODES);
}

static void add_node_id(struct view *view, const char *name, int32_t id)
{
    const struct setting_row row = {.name = name, .type = SETTING_TYPE_INT};
    struct describe_configs_response_config *config =
        add_config(view, &row, arena_printf(view->arena, "%d", id));
    config->read_only = true;
    add_synonym(view, config, config->name, config->value, SET_AT_START);
}

struct describe_configs_response_config_array config_view_node(struct call *call)
{
    struct view view = view_new(call);
    add_node_id(&view, "broker.id", call->endpoint->node_id);
    add_node_id(&view, "node.id", call->endpoint->node_id);
    for (size_t i = 0; i < broker_settings.count; i++)
        add_broker_row(&view, &broker_settings.rows[i]);
    FOR_EACH (entry, view.for_node)
        if (setting_find(broker_settings, entry->name) == NULL)
            add_rowless(&view, entry);
    FOR_EACH (entry, view.for_all_nodes)
        if (setting_find(broker_settings, entry->name) == NULL &&
            bytes_is_null(config_entries_get(view.for_node, entry->name)))
            add_rowless(&view, entry);
    return view.configs;
}

struct describe_configs_response_config_array config_view_all_nodes(struct call *call)
{
    struct view view = view_new(call);
    view.for_node.count = 0;
    FOR_EACH (entry, view.for_all_nodes) {
        const struct setting_row *row = setting_find(broker_settings, entry->name);
        if (row != NULL)
            add_synonym(&view, add_config(&view, row, entry->value), entry->name, entry->value,
                        SET_FOR_ALL_NODES);
        else
            add_rowless(&view, entry);
    }
    return view.configs;
}
