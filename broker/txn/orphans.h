/* Transactions that a record log holds open although the journal does not, because a power cut
 * took the tail of one file and not of the other. Left alone, they would stall read_committed
 * consumers for ever. */
#pragma once

#include "broker/txn/txns.h"

/* At start, once the endings have resumed. */
void orphans_resolve(struct txns *txns);
