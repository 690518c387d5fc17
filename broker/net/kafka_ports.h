/* The ports that Kafka clients dial, one for each listener and node, and what each advertises. */
#pragma once

#include "broker/api/call.h"
#include "broker/base/listeners.h"
#include "broker/cluster/cluster.h"
#include "broker/net/connection.h"
#include "broker/net/port.h"

struct kafka_port {
    struct port port;
    int32_t node_id;
    int32_t listener;
    bool is_listening;
    struct bytes advertised_host; /* Empty for the address that each client reached. */
    int32_t advertised_port;
};

struct kafka_ports {
    struct network network;
    struct connections *connections;
    struct listener_specs listeners;
    int32_t node_count;
    struct kafka_port *items; /* Each listener's nodes in turn. */
    size_t count;
    struct cluster_listener node_listener;
    int64_t descriptor_limit;  /* Those from here up are kept for files and the control port. */
    struct timer resume_timer; /* Runs while there is no descriptor to accept with. */
};

/* Binds them all; connections queue until kafka_ports_serve(). Close them after a failure too. */
[[nodiscard]] bool kafka_ports_open(struct kafka_ports *ports, struct listener_specs listeners,
                                    int32_t node_count, struct connections *connections,
                                    struct problem *problem);
/* Accepts connections, following the nodes of the broker's present cluster as they stop and start.
 */
void kafka_ports_serve(struct kafka_ports *ports);
/* Call it before that cluster is freed. */
void kafka_ports_pause(struct kafka_ports *ports);
void kafka_ports_close(struct kafka_ports *ports);

static inline struct kafka_port *kafka_ports_find(const struct kafka_ports *ports, int32_t listener,
                                                  int32_t node_id)
{
    return &ports->items[listener * ports->node_count + node_id - 1];
}

/* The first listener's nodes, with commas between, for free(). */
char *kafka_ports_bootstrap(const struct kafka_ports *ports);
