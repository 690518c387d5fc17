#include "broker/api/admin/config_view.h"
#include "broker/api/handlers.h"
#include "broker/base/topic_name.h"
#include "broker/base/verdict.h"

static bool check_node(const struct call *call,
                       const struct describe_configs_request_resource *resource,
                       struct verdict *verdict)
{
    int64_t id;
    if (!bytes_to_integer(resource->resource_name, &id))
        return verdict_refuse(verdict, KAFKA_INVALID_REQUEST,
                              "Broker id must be an integer, but it is: %.*s",
                              BYTES_ARGS(resource->resource_name));
    return id == call->endpoint->node_id ||
           verdict_refuse(verdict, KAFKA_INVALID_REQUEST,
                          "Unexpected broker id, expected %d%s but received %.*s",
                          call->endpoint->node_id,
                          resource->resource_type == RESOURCE_BROKER ? " or empty string," : "",
                          BYTES_ARGS(resource->resource_name));
}

static bool check_resource(struct call *call,
                           const struct describe_configs_request_resource *resource,
                           struct verdict *verdict)
{
    struct problem problem;
    struct bytes name = resource->resource_name;
    switch (resource->resource_type) {
    case RESOURCE_TOPIC:
        return verdict_require(verdict, topic_name_check(name, &problem),
                               KAFKA_INVALID_TOPIC_EXCEPTION, &problem) &&
               (verdict->error = resolve_topic(call, ACL_DESCRIBE_CONFIGS, name).error) ==
                   KAFKA_NONE;
    case RESOURCE_BROKER:
        return name.size == 0 || check_node(call, resource, verdict);
    case RESOURCE_BROKER_LOGGER:
        return name.size > 0
                   ? check_node(call, resource, verdict)
                   : verdict_refuse(verdict, KAFKA_INVALID_REQUEST, "Broker id must not be empty");
    case RESOURCE_GROUP:
        verdict->error = resolve_name(call, ACL_DESCRIBE_CONFIGS, ACL_GROUP, name);
        return name.size > 0
                   ? verdict->error == KAFKA_NONE
                   : verdict_refuse(verdict, KAFKA_INVALID_REQUEST, "Group name must not be empty");
    case RESOURCE_CLIENT_METRICS:
        return name.size > 0 ||
               verdict_refuse(verdict, KAFKA_INVALID_REQUEST,
                              "Client metrics subscription name must not be empty");
    default:
        return verdict_refuse(verdict, KAFKA_INVALID_REQUEST, "Unsupported resource type: UNKNOWN");
    }
}

static struct describe_configs_response_config_array
view(struct call *call, const struct describe_configs_request_resource *resource)
{
    switch (resource->resource_type) {
    case RESOURCE_TOPIC:
        return config_view_topic(call, resource->resource_name);
    case RESOURCE_GROUP:
        return config_view_group(call, resource->resource_name);
    case RESOURCE_BROKER:
        return resource->resource_name.size > 0 ? config_view_node(call)
                                                : config_view_all_nodes(call);
    default:
        return (struct describe_configs_response_config_array){0};
    }
}

static bool is_wanted(struct bytes_array keys, struct bytes name)
{
    FOR_EACH (key, keys)
        if (bytes_equal(*key, name))
            return true;
    return keys.count <= 0;
}

/* Keeps what was asked for. */
static void trim(const struct describe_configs_request *request, struct bytes_array keys,
                 struct describe_configs_response_config_array *configs)
{
    int32_t kept = 0;
    FOR_EACH (config, *configs) {
        if (!request->include_synonyms)
            config->synonyms.count = 0;
        if (!request->include_documentation)
            config->documentation = NULL_BYTES;
        if (is_wanted(keys, config->name))
            configs->items[kept++] = *config;
    }
    configs->count = kept;
}

static struct describe_configs_response_result *
add_result(struct call *call, struct describe_configs_response *response,
           const struct describe_configs_request_resource *resource, enum kafka_error error)
{
    struct describe_configs_response_result *result =
        describe_configs_response_result_add(call->exchange.arena, &response->results);
    result->resource_type = resource->resource_type;
    result->resource_name = resource->resource_name;
    result->error_code = error;
    return result;
}

enum reply handle_describe_configs(struct call *call,
                                   const struct describe_configs_request *request,
                                   struct describe_configs_response *response)
{
    FOR_EACH (resource, request->resources) {
        struct verdict verdict = {call->exchange.arena};
        struct describe_configs_response_result *result =
            add_result(call, response, resource, KAFKA_NONE);
        if (!call_has_room(call)) {
            result->error_code = KAFKA_POLICY_VIOLATION;
            result->error_message = BYTES("Over response.max.bytes.");
        } else if (check_resource(call, resource, &verdict)) {
            result->configs = view(call, resource);
            trim(request, resource->configuration_keys, &result->configs);
        } else {
            result->error_code = verdict.error;
            if (!bytes_is_null(verdict.message))
                result->error_message = verdict.message;
        }
    }
    return REPLY_NOW;
}

void refuse_describe_configs(struct call *call, const struct describe_configs_request *request,
                             struct describe_configs_response *response, enum kafka_error error)
{
    FOR_EACH (resource, request->resources)
        add_result(call, response, resource, error)->error_message = NULL_BYTES;
}
