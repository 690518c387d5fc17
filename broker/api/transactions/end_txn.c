#include "broker/api/handlers.h"

constexpr int FIRST_VERSION_THAT_BUMPS = 5;

enum reply handle_end_txn(struct call *call, const struct end_txn_request *request,
                          struct end_txn_response *response)
{
    struct resolved_producer producer = resolve_producer(
        call, ACL_WRITE, request->transactional_id, request->producer_id, request->producer_epoch);
    struct producer_identity next = NO_PRODUCER_IDENTITY;
    enum kafka_error error = producer.error;
    if (error == KAFKA_NONE)
        error = txns_end(call->broker->txns, &producer.caller, request->committed,
                         call->exchange.version >= FIRST_VERSION_THAT_BUMPS, &next);
    response->error_code = call_fencing_since(call, 2, error);
    response->producer_id = next.id;
    response->producer_epoch = next.epoch;
    return REPLY_NOW;
}

DEFINE_PLAIN_REFUSAL(end_txn)
