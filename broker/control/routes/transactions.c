#include "broker/control/route.h"
#include "broker/txn/coordinator.h"
#include "protocol/codec/json.h"

static json_t *txn_to_json(const struct txn *txn)
{
    const struct txn_record *record = &txn->record;
    json_t *partitions = json_array();
    FOR_EACH_PARTICIPANT (participant, txn) {
        json_array_append_new(partitions,
                              json_sprintf("%.*s-%d", BYTES_ARGS(participant_topic(participant)),
                                           participant->index));
    }
    json_t *open_ms = record->state == TXN_ONGOING
                          ? json_integer(txn->txns->env->clock->now_ms - record->started_ms)
                          : json_null();
    return json_pack("{so ss sI si so si so}", "transactional_id", bytes_to_json(txn->id), "state",
                     txn_state_name(txn), "producer_id", (json_int_t)record->producer_id, "epoch",
                     record->producer_epoch, "open_ms", open_ms, "timeout_ms", record->timeout_ms,
                     "partitions", partitions);
}

static struct control_reply list(struct control_call *call)
{
    json_t *txns = json_array();
    FOR_EACH_TXN (txn, call->broker->txns)
        json_array_append_new(txns, txn_to_json(txn));
    return control_reply(txns);
}

static struct control_reply expire(struct control_call *call)
{
    struct bytes id = call->parts[0];
    struct txn *txn = txns_find(call->broker->txns, id);
    if (txn == NULL)
        return control_refuse(STATUS_NOT_FOUND, "there is no transactional id \"%.*s\"",
                              BYTES_ARGS(id));
    if (txn->record.state != TXN_ONGOING)
        return control_refuse(STATUS_CONFLICT, "\"%.*s\" has no open transaction; its state is %s",
                              BYTES_ARGS(id), txn_state_name(txn));
    if (txn_time_out(txn) != KAFKA_NONE)
        return control_refuse(
            STATUS_UNAVAILABLE,
            "the abort cannot be recorded: the disk is full, or a node that it needs is "
            "down");
    return control_reply(txn_to_json(txn));
}

const struct route transactions_routes[] = {
    {"GET", "/v1/transactions", "", list},
    {"POST", "/v1/transactions/{}/expire", "", expire},
    {0},
};
