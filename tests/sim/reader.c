/* Readers of records: the first reads everything, and the second only what is committed. */
#include <inttypes.h>

#include "protocol/records/marker.h"
#include "protocol/records/record.h"
#include "tests/sim/actor.h"

struct reader {
    struct actor actor;
    int64_t positions[PARTITION_COUNT];
    bool is_auditing;
};

static struct reader *reader_of(const struct actor *actor)
{
    return CONTAINER_OF(actor, struct reader, actor);
}

static bool reads_committed(const struct actor *actor)
{
    return actor->index == 1;
}

/* As a consumer works it out: from the list's first offset until the producer's abort marker. */
static bool is_aborted(struct fetch_response_aborted_array aborted, const struct batch *batch)
{
    struct marker marker;
    bool ends = marker_parse(batch, &marker) && !marker.committed;
    bool is_listed = false;

    FOR_EACH (each, aborted) {
        if (each->producer_id != batch->header.producer_id ||
            each->first_offset > batch->header.base_offset)
            continue;
        is_listed = true;
        if (ends)
            each->producer_id = NO_PRODUCER_ID;
    }
    return is_listed && batch_has(&batch->header, BATCH_TRANSACTIONAL);
}

static void see_value(struct reader *reader, int64_t number)
{
    struct value *value = ledger_value(reader->actor.sim, number);

    if (value->transaction != NO_TRANSACTION)
        ledger_note_commit(reader->actor.sim, value->transaction);
    value->is_audited |= reader->is_auditing;
}

static void see_batch(struct reader *reader, const struct fetch_response_partition *partition,
                      const struct batch *batch)
{
    struct sim *sim = reader->actor.sim;
    bool shows =
        reads_committed(&reader->actor) && !is_aborted(partition->aborted_transactions, batch);
    struct record_reader records;
    struct record record;
    struct marker marker;

    if (!batch_is_intact(batch) || batch_last_offset(&batch->header) >= partition->high_watermark)
        sim_fail(sim, "%s got a damaged batch, or one past the high watermark", reader->actor.name);
    record_reader_open(&records, batch, SIZE_MAX);
    while (record_reader_next(&records, &record)) {
        int64_t holds = !marker_parse(batch, &marker) ? load_be64(record.key.data)
                        : marker.committed            ? HOLDS_COMMIT
                                                      : HOLDS_ABORT;
        ledger_note_record(sim, partition->partition_index, record.offset, holds, true)
            ->is_audited |= reader->is_auditing;
        if (shows && holds > 0)
            see_value(reader, holds);
    }
    reader->positions[partition->partition_index] = batch_last_offset(&batch->header) + 1;
}

static void hear_fetch(struct actor *actor, const void *reply)
{
    const struct fetch_response *response = reply;
    struct batch batch;

    actor_rest(actor, actor->sim->phase == PHASE_AUDIT ? 0 : sim_below(actor->sim, 150));
    FOR_EACH (partition, response->responses.items[0].partitions) {
        /* A follower that lags may say this. The ledger notices if a leader's log shrinks. */
        if (partition->error_code != KAFKA_NONE &&
            partition->error_code != KAFKA_OFFSET_OUT_OF_RANGE &&
            !actor_retries(actor, partition->error_code))
            actor_fail(actor, partition->error_code);
        for (struct bytes stream = partition->records.bytes; batch_next(&stream, &batch);)
            see_batch(reader_of(actor), partition, &batch);
    }
}

static int64_t position_in(const struct reader *reader, int32_t index)
{
    return MAX(reader->positions[index],
               machine_partition(reader->actor.sim, index)->log_start_offset);
}

static bool has_more(const struct reader *reader, int32_t index)
{
    return position_in(reader, index) < machine_partition(reader->actor.sim, index)->log_end_offset;
}

static void act(struct actor *actor)
{
    struct reader *reader = reader_of(actor);
    struct sim *sim = actor->sim;
    struct fetch_request request = fetch_request_defaults;
    struct fetch_request_topic *topic = fetch_request_topic_add(&sim->arena, &request.topics);
    int32_t first = (int32_t)sim_below(sim, PARTITION_COUNT);

    if ((sim->phase == PHASE_AUDIT && !reader->is_auditing) || sim_mishap(sim, 50))
        memset(reader->positions, 0, sizeof reader->positions);
    reader->is_auditing = sim->phase == PHASE_AUDIT;
    request.max_wait_ms = reader->is_auditing ? 0 : HEARTBEAT_MS;
    request.min_bytes = 1;
    request.isolation_level = reads_committed(actor);
    topic->topic = TOPIC;
    for (int32_t index = 0; index < PARTITION_COUNT; index++) {
        if (machine_partition(sim, index)->leader != machine_partition(sim, first)->leader)
            continue;
        struct fetch_request_partition *partition =
            fetch_request_partition_add(&sim->arena, &topic->partitions);
        partition->partition = index;
        partition->fetch_offset = position_in(reader, index);
        partition->partition_max_bytes = sim_mishap(sim, 3) ? 400 : 1 << 20;
    }
    actor_ask(actor, actor_leader(actor, first), &fetch_api, 12, &request, hear_fetch);
}

/* A transaction that hangs keeps the committed reader from ever getting here. */
static bool is_content(const struct actor *actor)
{
    bool is_done = reader_of(actor)->is_auditing;

    for (int32_t index = 0; index < PARTITION_COUNT; index++)
        is_done &= !has_more(reader_of(actor), index);
    return is_done || actor->sim->phase != PHASE_AUDIT;
}

const struct role reader_role = {"reader", 2, sizeof(struct reader), act, is_content};
