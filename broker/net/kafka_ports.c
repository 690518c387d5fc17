#include "broker/net/kafka_ports.h"

#include <errno.h>
#include <unistd.h>

#include "broker/api/sessions.h"
#include "broker/net/system.h"
#include "protocol/support/buffer.h"

enum {
    MOST_ACCEPTS_PER_TURN = 64,
    CONTROL_DESCRIPTORS = 8,
    ACCEPT_PAUSE_MS = 250,
};

static struct broker *broker_of(const struct kafka_ports *ports)
{
    return ports->connections->broker;
}

static struct node_address address_of(struct network *network, const struct endpoint *reached,
                                      int32_t node_id)
{
    const struct kafka_port *port = kafka_ports_find(
        CONTAINER_OF(network, struct kafka_ports, network), reached->listener, node_id);

    return (struct node_address){
        .host = port->advertised_host.size > 0 ? port->advertised_host : reached->local_host,
        .port = port->advertised_port,
    };
}

static void unwatch_all(struct kafka_ports *ports)
{
    FOR_EACH (port, *ports)
        port_unwatch(&port->port);
}

/* Makes each port listen exactly when its node is up. */
static void follow_nodes(struct kafka_ports *ports)
{
    struct problem problem;

    FOR_EACH (port, *ports) {
        bool is_up = cluster_node_is_up(broker_of(ports)->cluster, port->node_id);
        if (is_up != port->is_listening && !port_set_listening(&port->port, is_up, &problem))
            log_error(broker_of(ports)->env.logger, "node %d: %s", port->node_id, problem.text);
        port->is_listening = is_up;
        if (is_up)
            port_watch(&port->port, ports->connections->wall->loop);
    }
}

static void on_resume(struct timer *timer)
{
    follow_nodes(CONTAINER_OF(timer, struct kafka_ports, resume_timer));
}

static void on_node_changed(struct cluster_listener *listener, int32_t node_id,
                            enum node_event event)
{
    struct kafka_ports *ports = CONTAINER_OF(listener, struct kafka_ports, node_listener);

    follow_nodes(ports);
    if (event == NODE_STOPPED)
        sessions_wind_down(broker_of(ports)->sessions, node_id);
    else if (event == NODE_CRASHED)
        sessions_drop(broker_of(ports)->sessions, node_id);
}

static void turn_away(struct kafka_ports *ports, int socket)
{
    const struct env *env = &broker_of(ports)->env;

    close(socket);
    if (env_may_warn(env, SETTING_ID_max_connections))
        log_warning(env->logger,
                    "closing new connections: few descriptors are left; raise `ulimit -n`");
}

static void on_ready(struct port *ready, int listener)
{
    struct kafka_ports *ports = ready->owner;
    const struct kafka_port *port = CONTAINER_OF(ready, struct kafka_port, port);
    const struct env *env = &broker_of(ports)->env;

    wall_clock_update(ports->connections->wall);
    for (int i = 0; i < MOST_ACCEPTS_PER_TURN; i++) {
        int socket = system_accept(listener);
        if (socket < 0 && (errno == EMFILE || errno == ENFILE)) {
            log_warning(env->logger, "new connections must wait: %s; raise `ulimit -n`",
                        strerror(errno));
            unwatch_all(ports);
            timer_start(env->clock, &ports->resume_timer, REAL_TIME, ACCEPT_PAUSE_MS);
        }
        if (socket < 0)
            return;
        if (socket >= ports->descriptor_limit)
            turn_away(ports, socket);
        else
            connections_add(ports->connections, socket, port->node_id, port->listener);
    }
}

static bool open_port(struct kafka_ports *ports, int32_t listener, int32_t node_id,
                      struct problem *problem)
{
    const struct listener_spec *spec = &ports->listeners.items[listener];
    struct kafka_port *port = &ports->items[ports->count++];

    *port = (struct kafka_port){
        .port = {.on_ready = on_ready, .owner = ports},
        .node_id = node_id,
        .listener = listener,
        .is_listening = true,
        .advertised_host = bytes_dup(bytes_of(spec->advertised_host)),
    };
    if (!port_open(&port->port, spec->host, spec->port == 0 ? 0 : spec->port + node_id - 1,
                   listener == 0 ? "--port" : "the listeners setting", problem))
        return false;
    port->advertised_port =
        spec->advertised_port == 0 ? port->port.number : spec->advertised_port + node_id - 1;
    return true;
}

bool kafka_ports_open(struct kafka_ports *ports, struct listener_specs listeners,
                      int32_t node_count, struct connections *connections, struct problem *problem)
{
    *ports = (struct kafka_ports){
        .network.address_of = address_of,
        .connections = connections,
        .listeners = listeners,
        .node_count = node_count,
        .items = xcalloc((size_t)listeners.count * (size_t)node_count, sizeof *ports->items),
        .node_listener.node_changed = on_node_changed,
        .descriptor_limit = port_descriptor_limit() - CONTROL_DESCRIPTORS,
        .resume_timer.fire = on_resume,
    };
    for (int32_t listener = 0; listener < listeners.count; listener++)
        for (int32_t node_id = 1; node_id <= node_count; node_id++)
            if (!open_port(ports, listener, node_id, problem))
                return false;
    return true;
}

void kafka_ports_serve(struct kafka_ports *ports)
{
    cluster_listen(broker_of(ports)->cluster, &ports->node_listener);
    follow_nodes(ports);
}

void kafka_ports_pause(struct kafka_ports *ports)
{
    cluster_unlisten(broker_of(ports)->cluster, &ports->node_listener);
    timer_stop(broker_of(ports)->env.clock, &ports->resume_timer);
    unwatch_all(ports);
}

void kafka_ports_close(struct kafka_ports *ports)
{
    FOR_EACH (port, *ports) {
        port_close(&port->port);
        bytes_free(port->advertised_host);
    }
    free(ports->items);
}

char *kafka_ports_bootstrap(const struct kafka_ports *ports)
{
    const char *name = ports->listeners.items[0].host_name;
    struct buffer list = {0};

    for (int32_t node_id = 1; node_id <= ports->node_count; node_id++) {
        const struct port *port = &kafka_ports_find(ports, 0, node_id)->port;
        char *address =
            name[0] != '\0' ? xasprintf("%s:%d", name, port->number) : port_dial_address(port);
        buffer_printf(&list, "%s%s", node_id > 1 ? "," : "", address);
        free(address);
    }
    return list.data;
}
