/* The client at the far end of a connection. It outlives the connection while anyone holds it, so
 * a group member can tell later whether its client is still there. */
#pragma once

#include "protocol/support/bytes.h"

struct peer {
    uint32_t holders;
    bool connected;
    bool silenced;           /* A fault rule is swallowing its requests. */
    int64_t absent_since_ms; /* State time, once it has stopped being present. */
    struct bytes host;       /* As Kafka shows it, such as "/127.0.0.1". */
    struct bytes principal;  /* Its SASL user, or else its certificate's subject; or null. */
    struct bytes software;   /* The name it gave in ApiVersions, or null. */
};

/* Connected, and held once. */
struct peer *peer_new(const char *address);
/* Makes *held refer to `peer`, releasing what it held. Either may be NULL. */
void peer_hold(struct peer **held, struct peer *peer);

/* Who it is to Kafka's ACLs, after "User:". */
static inline struct bytes peer_principal(const struct peer *peer)
{
    return bytes_is_null(peer->principal) ? BYTES("ANONYMOUS") : peer->principal;
}

/* Whether time skips spare this client's deadlines. Accepts NULL. */
static inline bool peer_is_present(const struct peer *peer)
{
    return peer != NULL && peer->connected && !peer->silenced;
}
