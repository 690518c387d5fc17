#include <ctype.h>

#include "broker/api/handlers.h"
#include "broker/api/table.h"

constexpr int OLDEST_METADATA_VERSION = 7; /* 3.3-IV3 */
constexpr int METADATA_VERSION = 33;       /* 4.4-IV2 */
constexpr int NEWEST_TRANSACTION_VERSION = 2;

struct feature {
    const char *name;
    struct versions supported;
    int16_t level;
};

static bool is_software_text(struct bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        bool is_inner = i > 0 && i < text.size - 1;
        char letter = text.data[i];
        if (!isalnum((uint8_t)letter) && !(is_inner && (letter == '-' || letter == '.')))
            return false;
    }
    return text.size > 0;
}

static enum kafka_error check_request(const struct call *call,
                                      const struct api_versions_request *request)
{
    bool names_cluster = !bytes_is_null(request->cluster_id);

    if (names_cluster != (request->node_id != NO_NODE))
        return KAFKA_INVALID_REQUEST;
    if (call->exchange.version >= 3 && (!is_software_text(request->client_software_name) ||
                                        !is_software_text(request->client_software_version)))
        return KAFKA_INVALID_REQUEST;
    if (names_cluster &&
        (request->node_id != call->endpoint->node_id ||
         !bytes_equal(request->cluster_id, bytes_of(uuid_format(call->broker->cluster->id).text))))
        return KAFKA_REBOOTSTRAP_REQUIRED;
    return KAFKA_NONE;
}

static void list_api(struct call *call, struct api_versions_response *response, int key)
{
    const struct served_api *served = api_table_find(call->broker->apis, key);

    if (served == NULL)
        return;
    struct versions versions = api_advertised_versions(served);
    *api_versions_response_api_add(call->exchange.arena, &response->api_keys) =
        (struct api_versions_response_api){(int16_t)key, versions.first, versions.last};
}

static void list_features(struct call *call, struct api_versions_response *response)
{
    struct arena *arena = call->exchange.arena;
    const struct feature features[] = {
        {"group.version", {0, 1}, 1},
        {"metadata.version", {OLDEST_METADATA_VERSION, METADATA_VERSION}, METADATA_VERSION},
        {"transaction.version",
         {0, NEWEST_TRANSACTION_VERSION},
         (int16_t)call->broker->env.settings->transaction_version},
    };

    response->finalized_features_epoch = 0;
    for (const struct feature *feature = features; feature < features + COUNT_OF(features);
         feature++) {
        struct bytes name = bytes_of(feature->name);
        /* Clients that speak only v3 fail on a minimum of 0. */
        if (feature->supported.first > 0 || call->exchange.version >= 4)
            *api_versions_response_supported_add(arena, &response->supported_features) =
                (struct api_versions_response_supported){name, feature->supported.first,
                                                         feature->supported.last};
        if (feature->level > 0)
            *api_versions_response_finalized_add(arena, &response->finalized_features) =
                (struct api_versions_response_finalized){name, feature->level, feature->level};
    }
}

enum reply handle_api_versions(struct call *call, const struct api_versions_request *request,
                               struct api_versions_response *response)
{
    response->error_code = check_request(call, request);
    if (response->error_code != KAFKA_NONE)
        return REPLY_NOW;
    if (call->exchange.version >= 3)
        bytes_replace(&call->exchange.peer->software, request->client_software_name);
    ARRAY_RESERVE(call->exchange.arena, &response->api_keys, (int32_t)call->broker->apis->count);
    for (int key = 0; key < API_KEY_LIMIT; key++)
        list_api(call, response, key);
    list_features(call, response);
    return REPLY_NOW;
}

void refuse_api_versions(struct call *call, const struct api_versions_request *request,
                         struct api_versions_response *response, enum kafka_error error)
{
    response->error_code = error;
    if (error == KAFKA_UNSUPPORTED_VERSION)
        list_api(call, response, api_versions_api.key);
}
