/* AlterConfigs is IncrementalAlterConfigs that starts from nothing and only sets. */
#include "broker/api/admin/config_change.h"
#include "broker/api/handlers.h"

static struct incremental_alter_configs_response_result *
add_result(struct call *call, struct incremental_alter_configs_response *response,
           const struct incremental_alter_configs_request_resource *resource,
           enum kafka_error error)
{
    struct incremental_alter_configs_response_result *result =
        incremental_alter_configs_response_result_add(call->exchange.arena, &response->responses);
    *result = (struct incremental_alter_configs_response_result){
        .error_code = error,
        .resource_type = resource->resource_type,
        .resource_name = resource->resource_name,
    };
    return result;
}

static void alter(struct call *call, const struct incremental_alter_configs_request *request,
                  bool replaces_all, struct incremental_alter_configs_response *response)
{
    struct arena *arena = call->exchange.arena;
    struct bytes_array keys = {0};
    FOR_EACH (resource, request->resources)
        bytes_array_add(arena, &keys,
                        arena_printf(arena, "%d %.*s", resource->resource_type,
                                     BYTES_ARGS(resource->resource_name)));
    const uint8_t *occurrences =
        lists_find_repeats(keys.items, sizeof *keys.items, keys.count, arena);
    FOR_EACH (resource, request->resources) {
        struct verdict verdict = {call->exchange.arena};
        if (*occurrences++ != OCCURS_ONCE)
            verdict_refuse(&verdict, KAFKA_INVALID_REQUEST,
                           "Each resource must appear at most once.");
        else
            (void)config_change_apply(
                call, (struct config_change){resource, replaces_all, request->validate_only},
                &verdict);
        add_result(call, response, resource, verdict.error)->error_message = verdict.message;
    }
}

enum reply handle_incremental_alter_configs(struct call *call,
                                            const struct incremental_alter_configs_request *request,
                                            struct incremental_alter_configs_response *response)
{
    alter(call, request, false, response);
    return REPLY_NOW;
}

void refuse_incremental_alter_configs(struct call *call,
                                      const struct incremental_alter_configs_request *request,
                                      struct incremental_alter_configs_response *response,
                                      enum kafka_error error)
{
    FOR_EACH (resource, request->resources)
        add_result(call, response, resource, error);
}

static struct incremental_alter_configs_request
as_edits(const struct alter_configs_request *request, struct arena *arena)
{
    struct incremental_alter_configs_request edits = {.validate_only = request->validate_only};
    FOR_EACH (resource, request->resources) {
        struct incremental_alter_configs_request_resource *copy =
            incremental_alter_configs_request_resource_add(arena, &edits.resources);
        copy->resource_type = resource->resource_type;
        copy->resource_name = resource->resource_name;
        FOR_EACH (config, resource->configs)
            *incremental_alter_configs_request_config_add(arena, &copy->configs) =
                (struct incremental_alter_configs_request_config){config->name, CONFIG_SET,
                                                                  config->value};
    }
    return edits;
}

enum reply handle_alter_configs(struct call *call, const struct alter_configs_request *request,
                                struct alter_configs_response *response)
{
    struct incremental_alter_configs_request edits = as_edits(request, call->exchange.arena);
    struct incremental_alter_configs_response results = {0};
    alter(call, &edits, true, &results);
    FOR_EACH (result, results.responses)
        *alter_configs_response_result_add(call->exchange.arena, &response->responses) =
            (struct alter_configs_response_result){result->error_code, result->error_message,
                                                   result->resource_type, result->resource_name};
    return REPLY_NOW;
}

void refuse_alter_configs(struct call *call, const struct alter_configs_request *request,
                          struct alter_configs_response *response, enum kafka_error error)
{
    FOR_EACH (resource, request->resources)
        *alter_configs_response_result_add(call->exchange.arena, &response->responses) =
            (struct alter_configs_response_result){error, NULL_BYTES, resource->resource_type,
                                                   resource->resource_name};
}
