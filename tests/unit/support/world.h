/* The real broker on a manual clock, with clients that are function calls and no sockets. */
#pragma once

#include "broker/api/broker.h"
#include "protocol/errors.h"
#include "protocol/messages.h"
#include "protocol/support/buffer.h"

struct world {
    struct broker *broker;
    struct clock clock;
    struct settings settings;
    struct arena arena;    /* Holds every reply until the world ends. Tests may use it too. */
    uint32_t reply_digest; /* Of every reply so far, and when it came. */
    struct buffer log;     /* Every log line so far, as one C string. */
};

/* Settings are "name=value", ending with NULL. A world is in memory unless given "memory=false",
 * which uses a temporary directory. */
struct world *world_new(const char *setting, ...);
void world_free(struct world *world);

/* Stops the broker and opens its directory again. Every client is disconnected. */
void world_restart(struct world *world);
/* Runs the broker until it has nothing to do. Each call below that acts on it ends with this. */
void world_settle(struct world *world);
void world_advance_ms(struct world *world, int64_t ms);
/* Skips time as the control does. Returns what fired, in the world's arena. */
struct fired_array world_skip(struct world *world, int64_t ms, bool ages_records);
/* While syncs are held, nothing new becomes durable. */
void world_hold_syncs(struct world *world, bool held);

/* The world owns its clients. */
struct client *world_connect(struct world *world, int32_t node_id, const char *client_id);
void client_disconnect(struct client *client);
bool client_is_closed(const struct client *client);

void client_send(struct client *client, const struct api_spec *api, int version,
                 const void *request);
void client_send_bytes(struct client *client, struct bytes bytes);
/* The oldest unread reply, or NULL if none has come. */
void *client_receive(struct client *client, const struct api_spec *api, int version);
/* Sends, and fails the test unless the reply comes at once. */
void *client_call(struct client *client, const struct api_spec *api, int version,
                  const void *request);

/* Typed forms: CALL(client, heartbeat, 4, &request)->error_code. */
#define SEND(client, name, version, request)                                                       \
    client_send(client, &name##_api, version, (const struct name##_request *){request})
#define RECEIVE(client, name, version)                                                             \
    ((struct name##_response *)client_receive(client, &name##_api, version))
#define CALL(client, name, version, request)                                                       \
    ((struct name##_response *)client_call(client, &name##_api, version,                           \
                                           (const struct name##_request *){request}))
