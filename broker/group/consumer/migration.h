/* Changing a group's protocol while its members run. Its offsets stay. */
#pragma once

#include "broker/group/consumer/state.h"

/* The values of group.consumer.migration.policy. */
enum {
    MIGRATION_DISABLED = 0,
    MIGRATION_UPGRADES = 1 << 0,
    MIGRATION_DOWNGRADES = 1 << 1,
};

/* Whether the settings and its protocol type let this classic group become a KIP-848 one. */
bool migration_check_upgrade(const struct group *group, struct verdict *verdict);
/* Converts the classic group, or creates an empty KIP-848 one if there is none. */
bool migration_upgrade(struct groups *groups, struct bytes group_id, struct verdict *verdict);

/* Whether the group goes back to the classic protocol once it has these members. */
bool migration_may_downgrade(const struct consumer_group *group, int32_t members,
                             int32_t classic_members);
/* Converts it, without the members that are leaving, and frees `group`. With a trigger, the classic
 * group starts by rebalancing. False, with nothing changed, if the disk is full. */
bool migration_downgrade(struct consumer_group *group, int32_t generation,
                         const struct trigger *trigger);
