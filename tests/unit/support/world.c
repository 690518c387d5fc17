#include "tests/unit/support/world.h"

#include <check.h>
#include <ftw.h>
#include <stdio.h>

#include "broker/api/session.h"
#include "protocol/codec/frame.h"
#include "protocol/support/byte_order.h"
#include "protocol/support/map.h"
#include "storage/disk.h"

/* 1 January 2027. */
#define START_MS INT64_C(1798761600000)
enum {
    FIRST_PORT = 9092
};

struct client {
    struct world *world;
    struct session *session; /* NULL once closed. */
    struct bytes id;
    int32_t last_correlation_id;
    struct buffer unsent;
    struct buffer received;
    struct client *next;
};

struct whole_world {
    struct world world;
    struct logger logger;
    struct random random;
    struct executor executor;
    struct network network;
    struct disk disk;
    struct job *jobs[LANE_COUNT];
    bool syncs_held;
    char directory[32];
    struct client *clients;
};

static struct whole_world *whole(struct world *world)
{
    return CONTAINER_OF(world, struct whole_world, world);
}

static void write_log(struct logger *logger, enum log_level level, struct bytes line)
{
    buffer_printf(&CONTAINER_OF(logger, struct whole_world, logger)->world.log, "%.*s\n",
                  BYTES_ARGS(line));
}

static struct node_address address_of(struct network *network, const struct endpoint *reached,
                                      int32_t node_id)
{
    return (struct node_address){reached->local_host, FIRST_PORT + node_id - 1};
}

static void submit(struct executor *executor, enum lane lane, struct job *job)
{
    DL_APPEND(CONTAINER_OF(executor, struct whole_world, executor)->jobs[lane], job);
}

static bool run_one_job(struct whole_world *all, bool with_syncs)
{
    for (int lane = with_syncs ? 0 : LANE_BACKGROUND; lane < LANE_COUNT; lane++) {
        struct job *job = all->jobs[lane];
        if (job != NULL) {
            DL_DELETE(all->jobs[lane], job);
            job->run(job);
            job->done(job);
            return true;
        }
    }
    return false;
}

static void drain(struct executor *executor)
{
    while (run_one_job(CONTAINER_OF(executor, struct whole_world, executor), true))
        ;
}

static void halt(struct executor *executor, const char *reason)
{
    ck_abort_msg("the broker halted: %s", reason);
}

static void open_broker(struct world *world)
{
    struct whole_world *all = whole(world);
    struct problem problem;
    const struct broker_host host = {
        .settings = &world->settings,
        .clock = &world->clock,
        .logger = &all->logger,
        .random = &all->random,
        .executor = &all->executor,
        .disk = &all->disk,
        .network = &all->network,
    };

    world->broker = broker_open(&host, &problem);
    ck_assert_msg(world->broker != NULL, "%s", problem.text);
    world_settle(world);
}

static void close_session(struct client *client)
{
    if (client->session != NULL)
        session_close(client->session);
    client->session = NULL;
}

static void close_broker(struct world *world)
{
    struct client *client;

    LL_FOREACH (whole(world)->clients, client)
        close_session(client);
    broker_close(world->broker);
}

static void set(struct world *world, const char *name, const char *value)
{
    struct problem problem;

    ck_assert_msg(settings_set(&world->settings, name, value, &problem), "%s", problem.text);
}

struct world *world_new(const char *setting, ...)
{
    struct whole_world *all = xcalloc(1, sizeof *all);
    struct world *world = &all->world;
    va_list settings;

    all->logger.write = write_log;
    all->executor = (struct executor){.submit = submit, .drain = drain, .halt = halt};
    all->network.address_of = address_of;
    all->disk = posix_disk();
    clock_set(&world->clock, START_MS, START_MS);
    buffer_printf(&world->log, "%s", "");

    settings_init(&world->settings);
    set(world, "memory", "true");
    va_start(settings, setting);
    for (; setting != NULL; setting = va_arg(settings, const char *)) {
        struct bytes name = {setting, strcspn(setting, "=")};
        set(world, arena_copy(&world->arena, name).data, setting + name.size + 1);
    }
    va_end(settings);
    if (!world->settings.memory) {
        snprintf(all->directory, sizeof all->directory, "/tmp/muster-world-XXXXXX");
        ck_assert_ptr_nonnull(mkdtemp(all->directory));
        set(world, "data.dir", all->directory);
    }
    open_broker(world);
    return world;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

void world_free(struct world *world)
{
    struct whole_world *all = whole(world);
    struct client *client;

    close_broker(world);
    ck_assert_msg(clock_next_delay_ms(&world->clock) < 0, "a timer outlived the broker");
    if (*all->directory != '\0')
        nftw(all->directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    LL_FOREACH (all->clients, client) {
        buffer_free(&client->unsent);
        buffer_free(&client->received);
    }
    clock_free(&world->clock);
    settings_free(&world->settings);
    buffer_free(&world->log);
    arena_free(&world->arena);
    free(all);
}

void world_restart(struct world *world)
{
    close_broker(world);
    open_broker(world);
}

void world_settle(struct world *world)
{
    do
        broker_end_turn(world->broker);
    while (run_one_job(whole(world), !whole(world)->syncs_held) ||
           clock_next_delay_ms(&world->clock) == 0);
}

void world_advance_ms(struct world *world, int64_t ms)
{
    do {
        int64_t next_ms = clock_next_delay_ms(&world->clock);
        int64_t step_ms = next_ms < 0 ? ms : MIN(next_ms, ms);
        clock_set(&world->clock, world->clock.real_ms + step_ms, world->clock.wall_ms + step_ms);
        world_settle(world);
        ms -= step_ms;
    } while (ms > 0);
}

struct fired_array world_skip(struct world *world, int64_t ms, bool ages_records)
{
    struct skip_report report;
    struct fired_array fired = {0};

    ck_assert(broker_skip(world->broker, ms, ages_records, &report));
    ARRAY_RESERVE(&world->arena, &fired, report.fired.count);
    FOR_EACH (each, report.fired)
        fired.items[fired.count++] =
            (struct fired){each->after_ms, each->kind, arena_copy(&world->arena, each->group),
                           arena_copy(&world->arena, each->subject)};
    arena_free(&report.arena);
    world_settle(world);
    return fired;
}

void world_hold_syncs(struct world *world, bool held)
{
    whole(world)->syncs_held = held;
    world_settle(world);
}

/* Plays the socket in both directions. */
static void carry_bytes(void *owner)
{
    struct client *client = owner;
    struct session *session = client->session;
    size_t size;

    while (client->unsent.size > 0 && session_wants_input(session)) {
        char *space = session_input_space(session, &size);
        size = MIN(size, client->unsent.size);
        memcpy(space, client->unsent.data, size);
        buffer_drop_front(&client->unsent, size);
        session_received(session, size);
    }
    while (!session_is_over(session) && (size = output_size(session_output(session))) > 0) {
        ssize_t copied =
            output_copy(session_output(session), buffer_reserve(&client->received, size), size);
        ck_assert_int_gt(copied, 0);
        struct bytes reply = {client->received.data + client->received.size, (size_t)copied};
        client->world->reply_digest = client->world->reply_digest * 31 +
                                      map_hash(reply.data, reply.size) +
                                      (uint32_t)client->world->clock.now_ms;
        client->received.size += reply.size;
        session_sent(session, (size_t)copied);
    }
    if (session_is_over(session))
        close_session(client);
}

struct client *world_connect(struct world *world, int32_t node_id, const char *client_id)
{
    struct client *client = arena_calloc(&world->arena, 1, sizeof *client);
    const struct session_origin origin = {
        .node_id = node_id,
        .local_address = "127.0.0.1",
        .remote_address = "127.0.0.1",
        .notify = carry_bytes,
        .owner = client,
    };

    client->world = world;
    client->id = arena_copy(&world->arena, bytes_of(client_id));
    client->session = session_open(world->broker, &origin);
    LL_PREPEND(whole(world)->clients, client);
    world_settle(world);
    return client;
}

void client_disconnect(struct client *client)
{
    close_session(client);
    world_settle(client->world);
}

bool client_is_closed(const struct client *client)
{
    return client->session == NULL;
}

void client_send_bytes(struct client *client, struct bytes bytes)
{
    ck_assert_msg(!client_is_closed(client), "the connection is closed; the log:\n%.2000s",
                  client->world->log.data);
    buffer_append(&client->unsent, bytes.data, bytes.size);
    carry_bytes(client);
    world_settle(client->world);
}

void client_send(struct client *client, const struct api_spec *api, int version,
                 const void *request)
{
    struct request_header header = {api->key, (int16_t)version, ++client->last_correlation_id,
                                    client->id};
    struct buffer frame = {0};

    ck_assert(frame_encode_request(api, &header, request, &frame));
    client_send_bytes(client, buffer_bytes(&frame));
    buffer_free(&frame);
}

void *client_receive(struct client *client, const struct api_spec *api, int version)
{
    struct arena *arena = &client->world->arena;
    int32_t correlation_id;

    if (client->received.size == 0)
        return NULL;
    struct bytes frame = {client->received.data + FRAME_PREFIX_SIZE,
                          (size_t)load_be32(client->received.data)};
    struct decoder decoder = {
        .input = arena_copy(arena, frame), .arena = arena, .element_limit = INT32_MAX};
    buffer_drop_front(&client->received, FRAME_PREFIX_SIZE + frame.size);
    void *response = frame_decode_response(&decoder, api, version, &correlation_id);
    ck_assert_msg(response != NULL && decoder.input.size == 0, "the next reply is not %s v%d",
                  api->name, version);
    return response;
}

void *client_call(struct client *client, const struct api_spec *api, int version,
                  const void *request)
{
    client_send(client, api, version, request);
    void *response = client_receive(client, api, version);
    ck_assert_msg(response != NULL, "%s got no reply%s", api->name,
                  client_is_closed(client) ? ", and the connection closed" : "");
    return response;
}
