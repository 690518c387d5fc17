/* Gives out producer ids, none of them twice. */
#pragma once

#include "broker/txn/txns.h"

extern const struct record_type producer_ids_type;

/* May commit the store, so call it before staging. NO_PRODUCER_ID if the disk is full. */
int64_t producer_ids_take(struct txns *txns);
