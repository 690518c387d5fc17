#include "broker/api/handlers.h"

enum key_type {
    KEY_GROUP,
    KEY_TRANSACTION,
    KEY_SHARE,
};

constexpr int FIRST_BATCHED_VERSION = 4;

static struct bytes message_of(enum kafka_error error)
{
    if (error == KAFKA_COORDINATOR_NOT_AVAILABLE)
        return BYTES("The coordinator is not available.");
    if (error == KAFKA_INVALID_REQUEST)
        return BYTES("This most likely occurs because of a request being malformed by the client "
                     "library or the message was sent to an incompatible broker. See the broker "
                     "logs for more details.");
    return bytes_of(kafka_error_name(error));
}

static struct find_coordinator_response_coordinator failure(struct bytes key,
                                                            enum kafka_error error)
{
    return (struct find_coordinator_response_coordinator){.key = key,
                                                          .node_id = NO_NODE,
                                                          .port = -1,
                                                          .error_code = error,
                                                          .error_message = BYTES("")};
}

static struct find_coordinator_response_coordinator look_up(struct call *call, int8_t key_type,
                                                            struct bytes key)
{
    /* Share groups are not served, so no key of theirs is valid. */
    if (key_type == KEY_SHARE)
        return failure(key, KAFKA_INVALID_REQUEST);
    enum kafka_error error = resolve_name(
        call, ACL_DESCRIBE, key_type == KEY_GROUP ? ACL_GROUP : ACL_TRANSACTIONAL_ID, key);
    if (error != KAFKA_NONE)
        return failure(key, error);
    int32_t node_id = cluster_find_coordinator(
        call->broker->cluster, key_type == KEY_GROUP ? GROUP_COORDINATOR : TRANSACTION_COORDINATOR,
        key);
    if (node_id == NO_NODE)
        return failure(key, KAFKA_COORDINATOR_NOT_AVAILABLE);

    struct node_address address = call_node_address(call, node_id);
    return (struct find_coordinator_response_coordinator){.key = key,
                                                          .node_id = node_id,
                                                          .host = address.host,
                                                          .port = address.port,
                                                          .error_message = BYTES("")};
}

static void answer_single(struct find_coordinator_response *response,
                          struct find_coordinator_response_coordinator found)
{
    response->error_code = found.error_code;
    response->error_message = message_of(found.error_code);
    response->node_id = found.node_id;
    response->host = found.host;
    response->port = found.port;
}

enum reply handle_find_coordinator(struct call *call,
                                   const struct find_coordinator_request *request,
                                   struct find_coordinator_response *response)
{
    if (request->key_type < KEY_GROUP || request->key_type > KEY_SHARE) {
        refuse_find_coordinator(call, request, response, KAFKA_INVALID_REQUEST);
        return REPLY_NOW;
    }
    if (call->exchange.version < FIRST_BATCHED_VERSION)
        answer_single(response, look_up(call, request->key_type, request->key));
    FOR_EACH (key, request->coordinator_keys)
        *find_coordinator_response_coordinator_add(call->exchange.arena, &response->coordinators) =
            look_up(call, request->key_type, *key);
    return REPLY_NOW;
}

void refuse_find_coordinator(struct call *call, const struct find_coordinator_request *request,
                             struct find_coordinator_response *response, enum kafka_error error)
{
    answer_single(response, failure(request->key, error));
    FOR_EACH (key, request->coordinator_keys) {
        struct find_coordinator_response_coordinator *each =
            find_coordinator_response_coordinator_add(call->exchange.arena,
                                                      &response->coordinators);
        *each = failure(*key, error);
        each->error_message = message_of(error);
    }
}
