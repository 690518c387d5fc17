/* The requests that several roles send. */
#include "protocol/records/builder.h"
#include "tests/sim/actor.h"

struct bytes group_name(enum group_index group)
{
    return bytes_of((const char *[]){"classic", "consumer", "transactional"}[group]);
}

/* The key is the value's number. A retry must send the same bytes, so the rest follows from it. */
static struct bytes build_batch(struct sim *sim, const struct production *production)
{
    static const char padding[17000];
    struct batch_builder builder = batch_builder_new();
    struct buffer batch = {0};
    char key[8];
    size_t size =
        production->value % 97 == 0 ? sizeof padding : (size_t)production->value * 37 % 150;

    store_be64(key, production->value);
    builder.header.producer_id = production->producer_id;
    builder.header.producer_epoch = production->epoch;
    builder.header.base_sequence = production->sequence;
    if (!bytes_is_null(production->transactional_id))
        builder.header.attributes = BATCH_TRANSACTIONAL;
    batch_builder_add(&builder, &(struct record){.timestamp = sim->clock.wall_ms,
                                                 .key = {key, sizeof key},
                                                 .value = {padding, size}});
    batch_builder_finish(&builder, &batch);
    struct bytes copy = arena_copy(&sim->arena, buffer_bytes(&batch));
    buffer_free(&batch);
    return copy;
}

void actor_produce(struct actor *actor, const struct production *production, reply_handler *hear)
{
    struct arena *arena = &actor->sim->arena;
    struct produce_request request = {production->transactional_id, production->acks, SESSION_MS};
    struct produce_request_topic *topic = produce_request_topic_add(arena, &request.topic_data);
    struct produce_request_partition *partition =
        produce_request_partition_add(arena, &topic->partition_data);

    topic->name = TOPIC;
    partition->index = ledger_value(actor->sim, production->value)->partition;
    partition->records.bytes = build_batch(actor->sim, production);
    actor_ask(actor, actor_leader(actor, partition->index), &produce_api, production->version,
              &request, hear);
}

int16_t actor_hear_produce(struct actor *actor, const struct production *production,
                           const struct produce_response *response)
{
    const struct produce_response_partition *partition =
        &response->responses.items[0].partition_responses.items[0];

    /* A node that stops still sends the replies it owes, even if its successor has since crashed.
     */
    bool may_be_gone = production->acks == 1 &&
                       actor->sent_ms <= actor->sim->ledger.truncated_ms[partition->index];

    if (partition->error_code == KAFKA_NONE && !may_be_gone) {
        ledger_note_record(actor->sim, partition->index, partition->base_offset, production->value,
                           production->acks == -1);
        actor->sim->tallies->records++;
    }
    return partition->error_code;
}

void actor_commit(struct actor *actor, enum group_index group, struct offset_commit_request request,
                  reply_handler *hear)
{
    struct arena *arena = &actor->sim->arena;
    struct offset_commit_request_topic *topic =
        offset_commit_request_topic_add(arena, &request.topics);
    struct offset_commit_request_partition *partition =
        offset_commit_request_partition_add(arena, &topic->partitions);

    request.group_id = group_name(group);
    topic->name = TOPIC;
    partition->partition_index = actor->index;
    partition->committed_offset = ++actor->sim->ledger.offsets[group][actor->index].most;
    actor_ask(actor, actor_coordinator(actor, GROUP_COORDINATOR, request.group_id),
              &offset_commit_api, 9, &request, hear);
}

int16_t actor_hear_commit(struct actor *actor, enum group_index group,
                          const struct offset_commit_response *response)
{
    struct offset_range *range = &actor->sim->ledger.offsets[group][actor->index];
    int16_t error = response->topics.items[0].partitions.items[0].error_code;

    if (error == KAFKA_NONE)
        range->least = range->most;
    else if (!actor_retries(actor, error))
        range->refused = range->most;
    return error;
}
