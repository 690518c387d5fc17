/* Fetch responses. */
#include "broker/api/records/fetch.h"

constexpr int FIRST_VERSION_WITH_LEADER_HINTS = 16;

/* Records are never null: librdkafka takes that for a protocol error. */
static struct fetch_response_partition *add_result(struct call *call, struct bytes name,
                                                   struct uuid topic_id, int32_t index,
                                                   enum kafka_error error)
{
    struct fetch_response_topic_array *topics =
        &((struct fetch_response *)call->exchange.response)->responses;
    struct fetch_response_topic *topic =
        topics->count > 0 ? &topics->items[topics->count - 1] : NULL;
    if (topic == NULL || !uuid_equal(topic->topic_id, topic_id) ||
        !bytes_equal(topic->topic, name)) {
        topic = fetch_response_topic_add(call->exchange.arena, topics);
        topic->topic = name;
        topic->topic_id = topic_id;
    }
    struct fetch_response_partition *result =
        fetch_response_partition_add(call->exchange.arena, &topic->partitions);
    result->partition_index = index;
    result->error_code = error;
    result->high_watermark = -1;
    result->records.bytes = BYTES("");
    return result;
}

static void list_aborted(struct arena *arena, const struct fetch_slot *slot,
                         struct fetch_response_aborted_array *list)
{
    const struct aborted_index *index = &slot->reading.partition->producers->aborted;
    const struct aborted_txn *txn = NULL;
    while ((txn = aborted_next(index, txn, slot->wanted.fetch_offset, slot->reading.next_offset)))
        *fetch_response_aborted_add(arena, list) = (struct fetch_response_aborted){
            .producer_id = txn->producer_id, .first_offset = txn->first_offset};
}

static void describe_failure(struct fetch *fetch, const struct fetch_reading *reading,
                             struct fetch_response_partition *result)
{
    if (reading->partition == NULL)
        return;
    result->aborted_transactions.count = NULL_ARRAY;
    bool has_moved = reading->error == KAFKA_NOT_LEADER_OR_FOLLOWER ||
                     reading->error == KAFKA_FENCED_LEADER_EPOCH;
    if (has_moved && fetch->call->exchange.version >= FIRST_VERSION_WITH_LEADER_HINTS) {
        result->current_leader.leader_id = reading->partition->leader;
        result->current_leader.leader_epoch = reading->partition->leader_epoch;
        leader_hints_add(&fetch->hints, reading->partition);
    }
}

static bool has_news(const struct fetch_slot *slot)
{
    const struct fetch_reading *reading = &slot->reading;
    return reading->error != KAFKA_NONE || reading->extent != NULL ||
           reading->diverging.epoch != NO_EPOCH ||
           reading->high_watermark != slot->told_high_watermark ||
           reading->partition->log_start_offset != slot->told_log_start_offset;
}

static void describe_slot(struct fetch *fetch, struct fetch_slot *slot)
{
    const struct fetch_reading *reading = &slot->reading;
    if (fetch->is_incremental && !has_news(slot))
        return;
    struct fetch_response_partition *result = add_result(fetch->call, slot->topic, slot->topic_id,
                                                         slot->wanted.partition, reading->error);
    if (reading->error != KAFKA_NONE) {
        describe_failure(fetch, reading, result);
    } else {
        result->high_watermark = reading->high_watermark;
        result->last_stable_offset = reading->last_stable_offset;
        result->log_start_offset = reading->partition->log_start_offset;
        result->diverging_epoch = reading->diverging;
        result->records.extent = reading->extent;
        bool first_batch_is_too_large = reading->had_room && reading->extent == NULL;
        if (!fetch->reads_committed || reading->diverging.epoch != NO_EPOCH ||
            first_batch_is_too_large)
            result->aborted_transactions.count = NULL_ARRAY;
        else if (reading->extent != NULL)
            list_aborted(fetch->call->exchange.arena, slot, &result->aborted_transactions);
    }
    slot->told_high_watermark = result->high_watermark;
    slot->told_log_start_offset = result->log_start_offset;

    /* Whoever has been served goes to the back, so that no partition starves. */
    if (fetch->is_incremental && reading->extent != NULL) {
        slot->turn = fetch->set->turns++;
        fetch->set->is_out_of_turn = true;
    }
}

void fetch_reply(struct fetch *fetch)
{
    struct call *call = fetch->call;
    struct fetch_response *response = call->exchange.response;
    struct fetch_slot *slot;
    DL_FOREACH (fetch->set->active, slot)
        if (slot->reading.partition != NULL)
            describe_slot(fetch, slot);
    DL_FOREACH (fetch->set->active, slot)
        if (slot->reading.partition == NULL)
            describe_slot(fetch, slot);
    fetch_set_rest(fetch->set);

    struct leader_hint hint;
    while (leader_hints_next(&fetch->hints, call, &hint))
        *fetch_response_node_add(call->exchange.arena, &response->node_endpoints) =
            (struct fetch_response_node){.node_id = hint.node_id,
                                         .host = hint.address.host,
                                         .port = hint.address.port,
                                         .rack = hint.rack};
    response->session_id = fetch->set->id;
    call->journal_position = fetch->fetches->cluster->journal_position;
}

/* Clients take a top-level error to be about their session, and look for others in partitions. An
 * incremental request may name none, so then it has to go on top. */
bool fetch_is_session_error(enum kafka_error error)
{
    return error == KAFKA_FETCH_SESSION_ID_NOT_FOUND ||
           error == KAFKA_INVALID_FETCH_SESSION_EPOCH ||
           error == KAFKA_FETCH_SESSION_TOPIC_ID_ERROR;
}

void refuse_fetch(struct call *call, const struct fetch_request *request,
                  struct fetch_response *response, enum kafka_error error)
{
    if (fetch_is_session_error(error) || request->topics.count == 0) {
        response->error_code = error;
        return;
    }
    FOR_EACH (topic, request->topics)
        FOR_EACH (wanted, topic->partitions)
            add_result(call, topic->topic, topic->topic_id, wanted->partition, error);
}
