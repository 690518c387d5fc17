/* The points past which two KIP-848 groups can no longer be compared. Each argument is a
 * ConsumerGroupDescribe reply in normal form. docs/differences.md has the reasons. */
#pragma once

#include <jansson.h>

/* Which of several equally even assignments Kafka picks depends on the hashes of its ids. */
bool parts_by_chance(json_t *ours, json_t *theirs);
/* The group became classic while a member that stays held something other than its target. */
bool downgraded_midway(json_t *before, json_t *after);
/* Kafka forgets such a group when it refuses a JoinGroup. */
bool is_empty_consumer_group(json_t *description);
