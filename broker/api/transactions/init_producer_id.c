#include "broker/api/handlers.h"

enum reply handle_init_producer_id(struct call *call,
                                   const struct init_producer_id_request *request,
                                   struct init_producer_id_response *response)
{
    enum acl_operation operation =
        bytes_is_null(request->transactional_id) ? ACL_CLUSTER_IDEMPOTENT_WRITE : ACL_WRITE;
    struct resolved_producer producer = resolve_producer(
        call, operation, request->transactional_id, request->producer_id, request->producer_epoch);
    struct producer_identity given = NO_PRODUCER_IDENTITY;
    enum kafka_error error = producer.error;
    if (error == KAFKA_NONE)
        error =
            txns_init_producer(call->broker->txns, &producer.caller,
                               request->transaction_timeout_ms, call->exchange.client_id, &given);
    response->error_code = call_fencing_since(call, 4, error);
    response->producer_id = given.id;
    response->producer_epoch = given.epoch;
    return REPLY_NOW;
}

void refuse_init_producer_id(struct call *call, const struct init_producer_id_request *request,
                             struct init_producer_id_response *response, enum kafka_error error)
{
    response->error_code = error;
    response->producer_epoch = NO_PRODUCER_EPOCH;
}
