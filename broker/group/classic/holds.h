/* Under --fast a reply is held back, so that it can announce a rebalance the moment one starts. */
#pragma once

#include "broker/group/classic/state.h"

/* The first two give whether they took the exchange, which the third answers. */
bool hold_heartbeat(struct classic_member *member, struct exchange *exchange);
bool hold_sync(struct classic_member *member, struct exchange *exchange);
void hold_release(struct classic_member *member, enum kafka_error error);
