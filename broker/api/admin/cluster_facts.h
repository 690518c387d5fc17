/* What several APIs report about the cluster in the same way. */
#pragma once

#include "broker/api/resolve.h"
#include "broker/base/topic_name.h"

static inline struct bytes cluster_id_text(const struct cluster *cluster, struct arena *arena)
{
    return arena_copy(arena, bytes_of(uuid_format(cluster->id).text));
}

/* Any node can do a controller's work, so this is the first that is up. */
static inline int32_t cluster_controller(const struct cluster *cluster)
{
    for (int32_t id = 1; id <= cluster->node_count; id++)
        if (cluster_node_is_up(cluster, id))
            return id;
    return NO_NODE;
}

static inline enum kafka_error error_of_named_topic(struct resolved_topic found)
{
    struct problem unused;
    return found.is_missing && !topic_name_check(found.name, &unused)
               ? KAFKA_INVALID_TOPIC_EXCEPTION
               : found.error;
}
