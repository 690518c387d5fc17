#include "broker/api/handlers.h"
#include "broker/base/configs.h"

/* Each type's number is a bit of its own. */
enum {
    ALL_TYPES = RESOURCE_TOPIC | RESOURCE_BROKER | RESOURCE_BROKER_LOGGER |
                RESOURCE_CLIENT_METRICS | RESOURCE_GROUP
};

static void add(struct call *call, struct list_config_resources_response *response,
                enum resource_type type, struct bytes name)
{
    *list_config_resources_response_resource_add(call->exchange.arena,
                                                 &response->config_resources) =
        (struct list_config_resources_response_resource){name, (int8_t)type};
}

static void add_nodes(struct call *call, struct list_config_resources_response *response,
                      enum resource_type type)
{
    for (int32_t id = 1; id <= call->broker->cluster->node_count; id++)
        add(call, response, type, arena_printf(call->exchange.arena, "%d", id));
}

enum reply handle_list_config_resources(struct call *call,
                                        const struct list_config_resources_request *request,
                                        struct list_config_resources_response *response)
{
    int types = 0;
    FOR_EACH (type, request->resource_types) {
        if ((*type & ~ALL_TYPES) != 0 || __builtin_popcount((unsigned)*type) != 1) {
            response->error_code = KAFKA_UNSUPPORTED_VERSION;
            return REPLY_NOW;
        }
        types |= *type;
    }
    if (types == 0)
        types = call->exchange.version == 0 ? RESOURCE_CLIENT_METRICS : ALL_TYPES;

    if (types & RESOURCE_GROUP) {
        struct bytes_array groups =
            configs_list_groups(call->broker->env.configs, call->exchange.arena);
        FOR_EACH (group, groups)
            if (resolve_name(call, ACL_CLUSTER_DESCRIBE_CONFIGS, ACL_GROUP, *group) == KAFKA_NONE)
                add(call, response, RESOURCE_GROUP, *group);
    }
    if (types & RESOURCE_BROKER_LOGGER)
        add_nodes(call, response, RESOURCE_BROKER_LOGGER);
    if (types & RESOURCE_BROKER)
        add_nodes(call, response, RESOURCE_BROKER);
    if (types & RESOURCE_TOPIC)
        FOR_EACH_VISIBLE_TOPIC (topic, call)
            add(call, response, RESOURCE_TOPIC, topic->name);
    return REPLY_NOW;
}

DEFINE_PLAIN_REFUSAL(list_config_resources)
