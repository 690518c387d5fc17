#include "broker/api/handlers.h"

/* Offsets live in the journal, but a transaction lists the group's partition, as in Kafka. */
static enum kafka_error add_group(struct txn *txn, struct bytes group_id)
{
    struct cluster *cluster = txn->txns->cluster;
    if (cluster_require_internal_topic(cluster, GROUP_COORDINATOR) == NULL)
        return KAFKA_COORDINATOR_NOT_AVAILABLE;
    struct partition *home = cluster_coordinator_partition(cluster, GROUP_COORDINATOR, group_id);
    return txn_add(txn, &home, 1);
}

enum reply handle_add_offsets_to_txn(struct call *call,
                                     const struct add_offsets_to_txn_request *request,
                                     struct add_offsets_to_txn_response *response)
{
    struct resolved_producer producer = resolve_producer(
        call, ACL_WRITE, request->transactional_id, request->producer_id, request->producer_epoch);
    struct txn *txn;
    enum kafka_error error = producer.error != KAFKA_NONE
                                 ? producer.error
                                 : resolve_name(call, ACL_READ, ACL_GROUP, request->group_id);
    if (error == KAFKA_NONE)
        error = txns_claim(call->broker->txns, &producer.caller, &txn);
    if (error == KAFKA_NONE)
        error = add_group(txn, request->group_id);
    response->error_code = call_fencing_since(call, 2, error);
    return REPLY_NOW;
}

DEFINE_PLAIN_REFUSAL(add_offsets_to_txn)
