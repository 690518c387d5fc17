/* Ids that were handed out with MEMBER_ID_REQUIRED, and have not joined yet. They start no
 * rebalance, but hold one up. */
#pragma once

#include "broker/group/classic/state.h"

void pending_ids_add(struct classic_group *classic, struct bytes id, struct peer *peer,
                     int32_t timeout_ms, void (*after_expiry)(struct classic_group *classic));
bool pending_ids_contain(const struct classic_group *classic, struct bytes id);
/* Whether it was there. */
bool pending_ids_remove(struct classic_group *classic, struct bytes id);
int64_t pending_ids_last_due_ms(const struct classic_group *classic);
/* Whether skipped time gives any of them longer than the phase's timer. */
bool pending_ids_have_longer(const struct classic_group *classic);
void pending_ids_clear(struct classic_group *classic);
