/* The subscriptions and assignments that classic consumers embed in their requests. */
#pragma once

#include "protocol/messages/consumer_protocol.msg.h"

enum {
    LATEST_CONSUMER_PROTOCOL = 3
};

/* Later versions only add fields, so any can be read as an older one. Gives NULL if it is bad. */
void *consumer_protocol_decode(const struct schema *schema, struct bytes bytes, int at_most,
                               struct arena *arena);
/* In the version of the member's own `subscription`. */
struct bytes consumer_protocol_encode(const struct consumer_protocol_assignment *assignment,
                                      struct bytes subscription, struct arena *arena);
