#include "broker/base/peer.h"

#include <stdlib.h>

#include "protocol/support/memory.h"

struct peer *peer_new(const char *address)
{
    size_t length = strlen(address);
    struct peer *peer = xmalloc(sizeof *peer + length + 2);
    char *host = (char *)(peer + 1);

    host[0] = '/';
    memcpy(host + 1, address, length + 1);
    *peer = (struct peer){.holders = 1, .connected = true, .host = {host, length + 1}};
    return peer;
}

void peer_hold(struct peer **held, struct peer *peer)
{
    struct peer *old = *held;

    if (old == peer)
        return;
    if (peer != NULL)
        peer->holders++;
    *held = peer;
    if (old != NULL && --old->holders == 0) {
        bytes_free(old->principal);
        bytes_free(old->software);
        free(old);
    }
}
