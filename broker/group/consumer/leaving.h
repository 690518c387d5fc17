/* Members that leave, expire or run out of time. */
#pragma once

#include "broker/group/consumer/state.h"

/* Frees the members, which must be distinct, and the group's body too if that makes it a classic
 * one. False, with nothing changed, if the disk is full. */
[[nodiscard]] bool consumers_remove(struct consumer *const *consumers, size_t count,
                                    enum rebalance_cause cause, struct bytes client_reason);
/* The member is removed if the deadline, one of its own two, is still running at its timeout. */
void consumer_start_timeout(struct consumer *consumer, struct deadline *deadline);
