/* One request awaiting its reply, as far as a state machine needs to know it. */
#pragma once

#include "broker/base/peer.h"
#include "protocol/support/arena.h"

/* What a handler tells the dispatcher. */
enum reply {
    REPLY_NOW,      /* The response is filled in. */
    REPLY_PARKED,   /* exchange_finish() follows; later requests on the connection wait for it. */
    REPLY_DEFERRED, /* exchange_finish() follows; later requests run meanwhile. */
    REPLY_NONE,     /* As for acks=0. */
    REPLY_CLOSE,    /* No reply: close the connection once earlier replies have gone. */
};

struct exchange {
    int16_t version;
    bool yields;            /* See hurry(). */
    struct bytes client_id; /* Lives as long as the request: see API_KEEPS_REQUEST. */
    struct peer *peer;
    struct arena *arena; /* Ends with the reply. */
    void *response;      /* The API's response struct, in the arena. */

    /* Whoever parks the exchange may set these. hurry() asks for the reply now: it is called when
     * the connection closes and, if `yields`, when another request arrives behind this one. Without
     * it, an exchange stays parked after its connection has gone, as in Kafka. */
    void (*hurry)(struct exchange *exchange);
    void *holder;

    void (*finish)(struct exchange *exchange);
};

/* Sends the response of a parked or deferred exchange, exactly once, and ends the exchange.
 * It encodes at once, so the response may borrow anything; it runs no other request, so it is safe
 * in the middle of a transition; and it may come before the handler has returned. */
static inline void exchange_finish(struct exchange *exchange)
{
    exchange->finish(exchange);
}
