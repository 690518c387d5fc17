/* Moves bytes between client sockets and their sessions. */
#pragma once

#include "broker/api/broker.h"
#include "broker/net/guards.h"
#include "broker/net/wall_clock.h"

struct connections {
    struct broker *broker;
    struct wall_clock *wall;
    struct guards guards;
    struct connection *all;
};

/* Takes the socket over. */
void connections_add(struct connections *connections, int socket, int32_t node_id,
                     int32_t listener);
void connections_close_all(struct connections *connections);
