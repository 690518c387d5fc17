/* What the transaction coordinator does unasked: recovery at start, timeouts, and expiry of ids. */
#pragma once

#include "broker/txn/txns.h"

struct groups;

struct txns *txns_new(const struct env *env, struct cluster *cluster, struct groups *groups);
void txns_start(struct txns *txns);
void txns_free(struct txns *txns);
