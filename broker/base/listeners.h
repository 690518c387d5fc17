/* Where the broker listens and what it advertises, worked out from its settings. */
#pragma once

#include "broker/base/settings.h"

/* The bits of a security protocol: PLAINTEXT has neither, and SASL_SSL both. */
enum {
    SECURITY_TLS = 1 << 0,
    SECURITY_SASL = 1 << 1,
};

struct listener_spec {
    const char *name;
    unsigned security;
    const char *host;            /* "" for both loopbacks. An IPv6 address has no brackets. */
    const char *host_name;       /* The host as written, if a client can dial that; or "". */
    int32_t port;                /* Of node 1, which the others follow; 0 picks free ports. */
    const char *advertised_host; /* "" for the address that each client reached. */
    int32_t advertised_port;     /* Of node 1; 0 for the port that is bound. */
};

struct listener_specs {
    struct listener_spec *items;
    int32_t count;
};

/* Gives at least one listener, in the arena, and none of the controller's. The first is the one to
 * bootstrap from. */
[[nodiscard]] bool listeners_parse(const struct settings *settings, struct arena *arena,
                                   struct listener_specs *listeners, struct problem *problem);

/* Such as "SASL_SSL", and back; -1 for a name that is no protocol. */
const char *security_protocol_name(unsigned security);
int security_protocol_parse(struct bytes name);
