/* Creating, changing and deleting topics. Callers validate names and settings. */
#pragma once

#include "broker/cluster/partition.h"
#include "broker/cluster/placement.h"

/* Each of these commits the store, and gives NULL or false, with nothing changed, if the disk is
 * full. A placement must have passed its check, and a new name must be free. */
[[nodiscard]] struct topic *cluster_create_topic(struct cluster *cluster, struct bytes name,
                                                 const struct placement *placement,
                                                 struct topic_record_override_array overrides);
[[nodiscard]] bool topic_grow(struct topic *topic, const struct placement *placement);
/* Replaces all the overrides. The new ones may borrow from the old. */
[[nodiscard]] bool topic_set_overrides(struct topic *topic,
                                       struct topic_record_override_array overrides);
[[nodiscard]] bool topic_delete(struct topic *topic);
/* Deletes every record below the high watermarks, and makes those the cleared offsets. False if the
 * disk is full, when some of the records may have gone. */
[[nodiscard]] bool topic_clear(struct topic *topic);

/* After the broker's settings have changed. */
void cluster_reload_configs(struct cluster *cluster);

/* The rest is for this folder. */

extern const struct record_type topic_record_type;

void topic_free(struct topic *topic);
