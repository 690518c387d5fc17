#include "tests/unit/support/topics.h"

#include <inttypes.h>

#include "broker/base/time_skips.h"
#include "broker/cluster/upkeep.h"
#include "protocol/records/builder.h"
#include "tests/unit/support/suite.h"

/* Takes "name=value" or "name" off the front of the text. */
static bool next_pair(const char **text, struct bytes *name, struct bytes *value)
{
    *text += strspn(*text, " ");
    size_t size = strcspn(*text, " ");
    *name = (struct bytes){*text, strcspn(*text, "= ")};
    *value = name->size < size ? (struct bytes){*text + name->size + 1, size - name->size - 1}
                               : NULL_BYTES;
    *text += size;
    return size > 0;
}

struct topic *world_add_topic(struct world *world, const char *name, int32_t partitions,
                              int32_t replicas, const char *settings)
{
    struct topic_record_override_array overrides = {0};
    struct topic_record_override override;
    while (next_pair(&settings, &override.name, &override.value))
        *topic_record_override_add(&world->arena, &overrides) = override;
    struct topic *topic =
        cluster_create_topic(world->broker->cluster, bytes_of(name),
                             &(struct placement){partitions, replicas}, overrides);
    ck_assert_ptr_nonnull(topic);
    world_settle(world);
    return topic;
}

struct partition *world_partition(const struct world *world, const char *topic, int32_t index)
{
    struct partition *partition =
        cluster_find_partition(world->broker->cluster, bytes_of(topic), index);
    ck_assert_ptr_nonnull(partition);
    return partition;
}

void world_age_records(struct world *world, int64_t ms)
{
    ck_assert(time_skips_record(world->broker->time_skips, ms, true));
    time_skips_catch_up(world->broker->time_skips);
    cluster_end_skip(world->broker->cluster, true);
    world_settle(world);
}

static struct bytes encode_batch(struct world *world, struct test_batch batch)
{
    struct batch_builder builder = batch_builder_new();
    if (batch.producer_id != 0) {
        builder.header.producer_id = batch.producer_id;
        builder.header.producer_epoch = 0;
        builder.header.base_sequence = batch.sequence;
        builder.header.attributes = batch.is_transactional ? BATCH_TRANSACTIONAL : 0;
    }
    struct record record = {.timestamp = world->clock.wall_ms};
    while (next_pair(&batch.records, &record.key, &record.value))
        batch_builder_add(&builder, &record);
    struct buffer encoded = {0};
    batch_builder_finish(&builder, &encoded);
    struct bytes kept = arena_copy(&world->arena, buffer_bytes(&encoded));
    buffer_free(&encoded);
    return kept;
}

struct produce_request *produce_request_of(struct world *world, struct test_batch batch)
{
    struct produce_request *request = schema_new(&produce_request_schema, &world->arena);
    request->acks = batch.acks_one ? 1 : -1;
    request->timeout_ms = 60000;
    request->transactional_id = batch.is_transactional ? BYTES("txn") : NULL_BYTES;
    struct produce_request_topic *topic =
        produce_request_topic_add(&world->arena, &request->topic_data);
    topic->name = BYTES("t");
    *produce_request_partition_add(&world->arena, &topic->partition_data) =
        (struct produce_request_partition){.index = batch.partition,
                                           .records.bytes = encode_batch(world, batch)};
    return request;
}

struct produce_response_partition *receive_produce_result(struct client *client)
{
    struct produce_response *response = RECEIVE(client, produce, PRODUCE_VERSION);
    return response != NULL ? response->responses.items[0].partition_responses.items : NULL;
}

struct produce_response_partition *world_produce(struct world *world, struct test_batch batch)
{
    struct client *client =
        world_connect(world, world_partition(world, "t", batch.partition)->leader, "producer");
    /* Version 12 would ask the transaction coordinator to add the partition. */
    client_send(client, &produce_api, PRODUCE_VERSION - batch.is_transactional,
                produce_request_of(world, batch));
    struct produce_response_partition *result = receive_produce_result(client);
    client_disconnect(client);
    return result;
}

struct fetch_request *fetch_request_of(struct world *world, int64_t offset)
{
    struct fetch_request *request = schema_new(&fetch_request_schema, &world->arena);
    request->max_wait_ms = 1000;
    request->min_bytes = 1;
    struct fetch_request_topic *topic = fetch_request_topic_add(&world->arena, &request->topics);
    topic->topic = BYTES("t");
    struct fetch_request_partition *wanted =
        fetch_request_partition_add(&world->arena, &topic->partitions);
    wanted->fetch_offset = offset;
    wanted->partition_max_bytes = 500;
    return request;
}

/* As clients decide it: from a listed transaction's first offset until its producer's marker. */
static bool is_skipped(struct fetch_response_aborted_array aborted,
                       const struct batch_header *header)
{
    bool is_marker = batch_has(header, BATCH_CONTROL);
    FOR_EACH (txn, aborted) {
        if (txn->producer_id != header->producer_id || txn->first_offset > header->base_offset)
            continue;
        if (!is_marker)
            return batch_has(header, BATCH_TRANSACTIONAL);
        txn->producer_id = NO_PRODUCER_ID;
    }
    return is_marker;
}

static void print_records(const struct batch *batch, int64_t from, struct buffer *text)
{
    struct record_reader reader;
    struct record record;
    record_reader_open(&reader, batch, SIZE_MAX);
    while (record_reader_next(&reader, &record))
        if (record.offset >= from)
            buffer_printf(text, "%s%" PRId64 ":%.*s%s%.*s", text->size > 0 ? " " : "",
                          record.offset, BYTES_ARGS(record.key),
                          bytes_is_null(record.value) ? "" : "=", BYTES_ARGS(record.value));
    ck_assert(!reader.damaged);
    record_reader_close(&reader);
}

/* Returns the next offset to ask for. */
static int64_t consume_from(struct world *world, struct client *client, int64_t offset,
                            struct buffer *text)
{
    struct fetch_request *request = fetch_request_of(world, offset);
    request->isolation_level = 1;
    const struct fetch_response_partition *result =
        CALL(client, fetch, FETCH_VERSION, request)->responses.items[0].partitions.items;
    ck_assert_int_eq(result->error_code, KAFKA_NONE);
    struct bytes stream = result->records.bytes;
    ck_assert_uint_gt(stream.size, 0);
    struct batch batch;
    while (batch_next(&stream, &batch)) {
        ck_assert(batch_is_intact(&batch));
        if (!is_skipped(result->aborted_transactions, &batch.header))
            print_records(&batch, offset, text);
        offset = batch_last_offset(&batch.header) + 1;
    }
    return offset;
}

const char *world_consume(struct world *world)
{
    const struct partition *partition = world_partition(world, "t", 0);
    struct client *client = world_connect(world, partition->leader, "consumer");
    struct buffer text = {0};
    for (int64_t at = partition->log_start_offset; at < partition_last_stable_offset(partition);)
        at = consume_from(world, client, at, &text);
    client_disconnect(client);
    const char *kept = arena_copy(&world->arena, buffer_bytes(&text)).data;
    buffer_free(&text);
    return kept;
}
