#include "broker/api/admin/cluster_facts.h"
#include "broker/api/handlers.h"

constexpr int BROKER_ENDPOINTS = 1;
constexpr int CONTROLLER_ENDPOINTS = 2;

enum reply handle_describe_cluster(struct call *call,
                                   const struct describe_cluster_request *request,
                                   struct describe_cluster_response *response)
{
    const struct cluster *cluster = call->broker->cluster;
    struct arena *arena = call->exchange.arena;
    if (request->endpoint_type == CONTROLLER_ENDPOINTS) {
        response->error_code = KAFKA_MISMATCHED_ENDPOINT_TYPE;
        response->error_message =
            BYTES("The request was sent to an endpoint of type BROKER, but we "
                  "wanted an endpoint of type CONTROLLER");
        return REPLY_NOW;
    }
    if (request->endpoint_type != BROKER_ENDPOINTS) {
        response->error_code = KAFKA_UNSUPPORTED_ENDPOINT_TYPE;
        response->error_message =
            arena_printf(arena, "Unsupported endpoint type %d", request->endpoint_type);
        return REPLY_NOW;
    }

    for (int32_t id = 1; id <= cluster->node_count; id++) {
        bool is_fenced = !cluster_node_is_up(cluster, id);
        if (is_fenced && !request->include_fenced_brokers)
            continue;
        struct node_address address = call_node_address(call, id);
        *describe_cluster_response_broker_add(arena, &response->brokers) =
            (struct describe_cluster_response_broker){
                .broker_id = id,
                .host = address.host,
                .port = address.port,
                .rack = bytes_of(cluster->env->settings->broker_rack),
                .is_fenced = is_fenced,
            };
    }
    response->cluster_id = cluster_id_text(cluster, arena);
    response->controller_id = cluster_controller(cluster);
    if (request->include_cluster_authorized_operations)
        response->cluster_authorized_operations = ALL_CLUSTER_OPERATIONS;
    return REPLY_NOW;
}

DEFINE_PLAIN_REFUSAL(describe_cluster)
