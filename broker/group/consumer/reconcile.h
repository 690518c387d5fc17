/* One member's next step towards its target: it gives partitions up first, and is given one only
 * when nobody else holds it. */
#pragma once

#include "broker/group/consumer/state.h"

struct consumer_step {
    struct consumer_progress progress;
    struct partition_set assigned;
    struct partition_set revoking;
};

/* `owned` is what the member says that it holds, or null if it does not say. Changes nothing; the
 * result borrows from the member and the arena. */
struct consumer_step consumer_reconcile(const struct consumer *consumer, struct partition_set owned,
                                        bool subscription_changed, struct arena *arena);

/* Whether another member still holds part of its target. */
bool consumer_waits_for_others(const struct consumer *consumer);
