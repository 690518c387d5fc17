/* What a handler is given. */
#pragma once

#include "broker/api/broker.h"
#include "broker/base/exchange.h"
#include "protocol/errors.h"

/* The connection that a request came in on. */
struct endpoint {
    int32_t node_id;
    int32_t listener;
    struct bytes local_host; /* The numeric address that the client reached. */
    struct login *login;     /* NULL unless the listener requires SASL. */
};

struct call {
    struct exchange exchange;
    struct broker *broker;
    const struct endpoint *endpoint; /* Valid only until the handler returns. */
    /* The reply leaves once the journal is durable up to here. See API_SKIPS_JOURNAL. */
    uint64_t journal_position;
    /* For the log: a literal, or in the arena. With REPLY_NOW, it closes after the reply. */
    const char *close_reason;
    struct fault_hits *faults; /* The rules that fail only a part of the request, or NULL. */
    bool is_out_of_room;       /* See call_has_room(). */
    bool ends_turn; /* It took long, so other connections go before this one's next request. */
    /* A frequent request may set this, to spare the metrics a search of its reply for errors. */
    bool has_succeeded;
};

static inline struct call *call_of(struct exchange *exchange)
{
    return CONTAINER_OF(exchange, struct call, exchange);
}

struct node_address {
    struct bytes host;
    int32_t port;
};

/* What the driver knows about addresses. */
struct network {
    struct node_address (*address_of)(struct network *network, const struct endpoint *reached,
                                      int32_t node_id);
};

/* Where this call's client should dial the node. Valid until the handler returns. */
struct node_address call_node_address(const struct call *call, int32_t node_id);

/* A request may name one large thing many times over, so ask before describing each. The first
 * refusal is logged; answer POLICY_VIOLATION. */
bool call_has_room(struct call *call);

static inline bool call_serves(const struct call *call, int rebalance_protocol)
{
    return (call->broker->env.settings->group_coordinator_rebalance_protocols &
            rebalance_protocol) != 0;
}

/* PRODUCER_FENCED came to each API at some version; older clients know it by another code. */
static inline enum kafka_error call_fencing_since(const struct call *call, int16_t version,
                                                  enum kafka_error error)
{
    bool is_too_new = error == KAFKA_PRODUCER_FENCED && call->exchange.version < version;
    return is_too_new ? KAFKA_INVALID_PRODUCER_EPOCH : error;
}

/* Flags for the rows of apis.def. */
enum {
    /* The request stays valid until the reply, at the cost of a copy. Otherwise it, and
     * exchange.client_id, end when the handler returns. */
    API_KEEPS_REQUEST = 1 << 0,
    /* The reply waits only for call->journal_position, not for all that the journal holds. */
    API_SKIPS_JOURNAL = 1 << 1,
    /* Its request names topics, but its reply has no error for each. */
    API_FAILS_WHOLE = 1 << 2,
};

/* Each row API(name, flags) needs the two functions that this declares.
 *
 * handle_NAME() starts with the response at its defaults.
 * refuse_NAME() changes nothing, and puts `error` wherever this version's clients look for one. */
#define DECLARE_API(name)                                                                          \
    enum reply handle_##name(struct call *call, const struct name##_request *request,              \
                             struct name##_response *response);                                    \
    void refuse_##name(struct call *call, const struct name##_request *request,                    \
                       struct name##_response *response, enum kafka_error error)
