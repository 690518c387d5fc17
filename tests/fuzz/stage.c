#include "tests/fuzz/stage.h"

#include <stdio.h>
#include <stdlib.h>

#include "broker/api/table.h"
#include "broker/cluster/cluster.h"
#include "protocol/codec/catalog.h"
#include "protocol/codec/frame.h"
#include "protocol/codec/json.h"
#include "protocol/messages.h"
#include "protocol/support/byte_order.h"
#include "tests/fuzz/input.h"

/* Small enough that inputs run quickly, and that they reach limits, rolls and compactions. */
static const char *const usual_settings[][2] = {
    {"data.dir", "/data"},
    {"max.partitions", "40"},
    {"offsets.topic.num.partitions", "2"},
    {"transaction.state.log.num.partitions", "2"},
    {"max.decompressed.batch.bytes", "100000"},
    {"max.producers", "8"},
    {"max.groups", "4"},
    {"max.group.members", "6"},
    {"log.memory.limit.bytes", "1048576"},
    {"log.roll.ms", "1000"},
    {"journal.compaction.min.bytes", "4096"},
};

static void write_log(struct logger *logger, enum log_level level, struct bytes line)
{
    if (CONTAINER_OF(logger, struct stage, logger)->is_traced)
        fprintf(stderr, "log: %.*s\n", BYTES_ARGS(line));
}

static void trace(const struct connection *connection, const struct schema *schema, int version,
                  const void *message)
{
    if (!connection->stage->is_traced)
        return;
    json_t *json = message_to_json(schema, version, message);
    fprintf(stderr, "%d: %s v%d ", (int)(connection - connection->stage->connections), schema->name,
            version);
    json_dumpf(json, stderr, JSON_COMPACT);
    fputc('\n', stderr);
    json_decref(json);
}

static struct node_address address_of(struct network *network, const struct endpoint *reached,
                                      int32_t node_id)
{
    return (struct node_address){reached->local_host, 9091 + node_id};
}

static void close_connection(struct connection *connection)
{
    if (connection->session != NULL)
        session_close(connection->session);
    connection->session = NULL;
    buffer_free(&connection->unsent);
    buffer_free(&connection->received);
}

/* The correlation id says what was asked. */
static void read_reply(struct connection *connection, struct bytes frame)
{
    struct arena *arena = &connection->stage->arena;
    int32_t correlation_id = load_be32(frame.data);
    const struct api_spec *api = catalog_find_key(correlation_id >> 16);
    int version = correlation_id & 0xffff;
    struct decoder decoder = {arena_copy(arena, frame), arena, INT32_MAX};
    const void *reply = frame_decode_response(&decoder, api, version, &correlation_id);
    if (reply == NULL || decoder.input.size > 0)
        found("a reply to %s v%d cannot be decoded", api->name, version);
    trace(connection, api->response, version, reply);
    memories_learn(&connection->memories, api->response, version, reply);
}

static void read_replies(struct connection *connection)
{
    struct bytes rest = buffer_bytes(&connection->received);
    while (connection->stage->checks_replies && rest.size > 0) {
        size_t size = (size_t)load_be32(take_bytes(&rest, FRAME_PREFIX_SIZE).data);
        read_reply(connection, take_bytes(&rest, size));
    }
    connection->received.size = 0;
}

static void exchange_bytes(void *owner)
{
    struct connection *connection = owner;
    struct session *session = connection->session;
    size_t size;
    while (connection->unsent.size > 0 && session_wants_input(session)) {
        char *space = session_input_space(session, &size);
        size = MIN(size, connection->unsent.size);
        memcpy(space, connection->unsent.data, size);
        buffer_drop_front(&connection->unsent, size);
        session_received(session, size);
    }
    ssize_t copied = 1;
    while (copied > 0 && !session_is_over(session) &&
           (size = output_size(session_output(session))) > 0) {
        copied =
            output_copy(session_output(session), buffer_reserve(&connection->received, size), size);
        connection->received.size += (size_t)MAX(copied, 0);
        session_sent(session, (size_t)MAX(copied, 0));
    }
    if (copied <= 0 || session_is_over(session))
        close_connection(connection);
    read_replies(connection);
}

void stage_settle(struct stage *stage)
{
    bool is_busy;
    do {
        broker_end_turn(stage->broker);
        is_busy = clock_next_delay_ms(&stage->clock) == 0;
        for (enum lane lane = 0; lane < LANE_COUNT; lane++)
            is_busy |= job_queue_step(&stage->jobs, lane);
    } while (is_busy);
}

bool stage_start(struct stage *stage)
{
    const struct broker_host host = {.settings = &stage->settings,
                                     .clock = &stage->clock,
                                     .logger = &stage->logger,
                                     .random = &stage->random,
                                     .executor = &stage->jobs.executor,
                                     .disk = &stage->disk.disk,
                                     .network = &stage->network};
    job_queue_init(&stage->jobs);
    stage->broker = broker_open(&host, &stage->problem);
    if (stage->broker != NULL)
        stage_settle(stage);
    return stage->broker != NULL;
}

void stage_stop(struct stage *stage, enum stop how)
{
    if (stage->is_traced)
        fprintf(stderr, "stop of kind %d\n", how);
    stage->disk.has_ended = how != STOP_CLEANLY;
    for (size_t i = 0; i < CONNECTION_COUNT; i++)
        close_connection(&stage->connections[i]);
    broker_close(stage->broker);
    stage->broker = NULL;
    if (clock_next_delay_ms(&stage->clock) >= 0)
        found("a timer outlived the broker");
    if (how == STOP_BY_POWER_CUT)
        model_disk_cut_power(&stage->disk);
    else
        model_disk_restart(&stage->disk);
}

static void set(struct stage *stage, const char *name, const char *value)
{
    if (!settings_set(&stage->settings, name, value, &stage->problem))
        found("%s", stage->problem.text);
}

struct stage *stage_new(const char *const *settings)
{
    struct stage *stage = xcalloc(1, sizeof *stage);
    stage->is_traced = getenv("FUZZ_TRACE") != NULL;
    stage->logger.write = write_log;
    stage->network.address_of = address_of;
    model_disk_init(&stage->disk, &stage->random);
    clock_set(&stage->clock, COMPOSED_NOW_MS, COMPOSED_NOW_MS);
    settings_init(&stage->settings);
    for (size_t i = 0; i < COUNT_OF(usual_settings); i++)
        set(stage, usual_settings[i][0], usual_settings[i][1]);
    for (; *settings != NULL; settings += 2)
        set(stage, settings[0], settings[1]);
    if (!stage_start(stage))
        found("%s", stage->problem.text);

    const struct placement placement = {2, stage->settings.nodes};
    const struct topic *topic = cluster_create_topic(stage->broker->cluster, BYTES("a"), &placement,
                                                     (struct topic_record_override_array){0});
    for (size_t i = 0; i < CONNECTION_COUNT; i++)
        stage->connections[i] = (struct connection){.stage = stage, .memories.topic_id = topic->id};
    stage_settle(stage);
    return stage;
}

void stage_free(struct stage *stage)
{
    if (stage->broker != NULL)
        stage_stop(stage, STOP_CLEANLY);
    model_disk_free(&stage->disk);
    clock_free(&stage->clock);
    settings_free(&stage->settings);
    arena_free(&stage->arena);
    free(stage);
}

void stage_advance(struct stage *stage, int64_t ms)
{
    if (stage->is_traced)
        fprintf(stderr, "%lld ms pass\n", (long long)ms);
    clock_set(&stage->clock, stage->clock.real_ms + ms, stage->clock.wall_ms + ms);
    stage_settle(stage);
}

void stage_send(struct connection *connection, struct bytes bytes)
{
    struct stage *stage = connection->stage;
    const struct session_origin origin = {
        .node_id = 1 + (int32_t)(connection - stage->connections) % stage->settings.nodes,
        .local_address = "127.0.0.1",
        .remote_address = "127.0.0.1",
        .users = stage->users,
        .notify = exchange_bytes,
        .owner = connection,
    };
    if (!cluster_node_is_up(stage->broker->cluster, origin.node_id))
        return;
    if (connection->session == NULL)
        connection->session = session_open(stage->broker, &origin);
    buffer_append(&connection->unsent, bytes.data, bytes.size);
    exchange_bytes(connection);
    stage_settle(stage);
}

void stage_disconnect(struct connection *connection)
{
    close_connection(connection);
    stage_settle(connection->stage);
}

void stage_request(struct connection *connection, const struct api_spec *api, int version,
                   const void *request)
{
    const struct request_header header = {api->key, (int16_t)version, api->key << 16 | version,
                                          BYTES("fuzzer")};
    struct buffer frame = {0};
    trace(connection, api->request, version, request);
    if (frame_encode_request(api, &header, request, &frame))
        stage_send(connection, buffer_bytes(&frame));
    buffer_free(&frame);
}

void stage_compose(struct connection *connection, const struct api_spec *api, struct bytes *input)
{
    int count = api->versions.last - api->versions.first + 1;
    struct composer composer = {.input = input,
                                .arena = &connection->stage->arena,
                                .memories = &connection->memories,
                                .version = api->versions.last - (int)take_below(input, count)};
    stage_request(connection, api, composer.version, compose(&composer, api->request));
}

void stage_compose_any(struct connection *connection, struct bytes *input)
{
    /* By key, so that a kept input still means the same once more APIs are served. */
    const struct served_api *served =
        api_table_find(connection->stage->broker->apis, take_below(input, API_KEY_LIMIT));
    if (served != NULL)
        stage_compose(connection, served->api->spec, input);
}

void stage_do_usual_work(struct connection *connection)
{
    const struct api_spec *const apis[] = {
        &produce_api,       &join_group_api,        &join_group_api, &sync_group_api,
        &offset_commit_api, &init_producer_id_api,  &produce_api,    &end_txn_api,
        &produce_api,       &txn_offset_commit_api, &fetch_api,      &list_offsets_api};
    connection->memories.member_id = BYTES("");
    for (size_t i = 0; i < COUNT_OF(apis); i++) {
        stage_compose(connection, apis[i], &(struct bytes){0});
        stage_advance(connection->stage, 400);
    }
}
