/* Routes about the process as a whole: health, findings and the advertised address. */
#include <strings.h>

#include "broker/control/control.h"
#include "broker/control/finding_json.h"
#include "broker/control/parameters.h"
#include "broker/control/route.h"
#include "broker/version.h"
#include "protocol/codec/json.h"

constexpr int LONGEST_HOST = 255;

static struct control_reply get_health(struct control_call *call)
{
    return control_reply(json_pack("{ss ss}", "status", "ok", "version", MUSTER_VERSION));
}

static struct control_reply get_advertised(struct control_call *call)
{
    const struct kafka_ports *ports = &call->control->server->ports;
    json_t *list = json_array();

    FOR_EACH (port, *ports) {
        struct bytes host = port->advertised_host.size > 0 ? port->advertised_host : NULL_BYTES;
        json_array_append_new(
            list, json_pack("{so si si so si}", "listener",
                            bytes_to_json(bytes_of(ports->listeners.items[port->listener].name)),
                            "node", port->node_id, "bound_port", port->port.number, "host",
                            bytes_to_json(host), "port", port->advertised_port));
    }
    return control_reply(list);
}

static bool read_listener(struct control_call *call, int32_t *index, struct problem *problem)
{
    struct listener_specs listeners = call->control->server->ports.listeners;
    struct bytes name = bytes_of(listeners.items->name);

    if (!parameter_text(call->parameters, "listener", &name, problem))
        return false;
    for (*index = 0; *index < listeners.count; ++*index)
        if (strcasecmp(listeners.items[*index].name, name.data) == 0)
            return true;
    return problem_set(problem, "there is no listener named \"%s\"; the first is %s", name.data,
                       listeners.items->name);
}

static bool read_host(struct control_call *call, struct bytes *host, struct problem *problem)
{
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:%";
    bool has_port;

    if (!parameter_text(call->parameters, "host", host, problem))
        return false;
    if (bytes_is_null(*host))
        return parameter_is_given(call->parameters, "port") ||
               problem_set(problem, "give \"host\", \"port\" or both");
    has_port =
        strchr(host->data, ':') != NULL && strchr(host->data, ':') == strrchr(host->data, ':');
    if (host->size > LONGEST_HOST || strspn(host->data, allowed) != host->size || has_port)
        return problem_set(
            problem, "\"host\" must be a name or an address, with no scheme, port or brackets");
    return true;
}

/* Without a node, the port is node 1's and the others follow it. */
static struct control_reply set_advertised(struct control_call *call)
{
    const struct kafka_ports *ports = &call->control->server->ports;
    struct bytes host = NULL_BYTES;
    int32_t listener;
    int64_t node_id = 0;
    int64_t number = 0;
    struct problem problem;

    if (!read_listener(call, &listener, &problem) || !read_host(call, &host, &problem) ||
        !parameter_integer(call->parameters, "node", 1, ports->node_count, &node_id, &problem) ||
        !parameter_integer(call->parameters, "port", 1,
                           UINT16_MAX - (node_id == 0 ? ports->node_count - 1 : 0), &number,
                           &problem))
        return control_bad_request(&problem);
    FOR_EACH (port, *ports) {
        if (port->listener != listener || (node_id != 0 && port->node_id != node_id))
            continue;
        if (!bytes_is_null(host))
            bytes_replace(&port->advertised_host, host);
        if (number != 0)
            port->advertised_port = (int32_t)number++;
    }
    return get_advertised(call);
}

static struct control_reply get_findings(struct control_call *call)
{
    return control_reply(findings_to_json(call->broker->env.findings));
}

const struct route server_routes[] = {
    {"GET", "/health", "", get_health, .is_public = true},
    {"GET", "/v1/advertised", "", get_advertised},
    {"POST", "/v1/advertised", "host port node listener", set_advertised},
    {"GET", "/v1/findings", "", get_findings},
    {0},
};
