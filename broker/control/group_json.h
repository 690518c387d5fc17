/* Groups and their history as the control API shows them. docs/rebalances.md lists the fields. */
#pragma once

#include "broker/control/route.h"
#include "broker/group/history/sentences.h"

json_t *group_to_summary_json(const struct group *group);
json_t *group_to_json(const struct group *group);
json_t *timeline_to_json(const struct group *group);
json_t *rebalances_to_json(const struct group *group);
json_t *explanation_to_json(const struct group *group);

/* Frees `text`, which may hold any bytes. */
json_t *sentence_to_json(struct buffer *text);
/* To the millisecond. */
json_t *seconds_to_json(double seconds);
/* Adds to an object of the form {"topic": [0, 1]}. */
void add_partition_to_json(json_t *topics, struct bytes topic, int32_t index);
/* An object with name, member_id, instance_id and client. */
json_t *identity_to_json(struct bytes name, const struct member_identity *identity);
