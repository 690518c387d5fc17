/* The broker's fetch sessions and parked fetches. */
#pragma once

#include "broker/cluster/cluster.h"

struct fetches {
    struct cluster *cluster;
    struct cluster_listener listener;
    struct fetch_set *sessions;     /* By id. */
    struct fetch_set *sessions_lru; /* Least recently used first. */
    int64_t session_partitions;
    struct fetch *parked;
    struct fetch *woken; /* Parked ones for the next flush to look at. */
};

struct fetches *fetches_new(struct cluster *cluster);
/* Call it after cluster_flush(). Returns whether it answered any fetch. */
bool fetches_flush(struct fetches *fetches);
/* Answers the parked ones. Call it before cluster_free(). Accepts NULL. */
void fetches_free(struct fetches *fetches);

/* Whether the error belongs to a whole Fetch reply, and not to its partitions. */
bool fetch_is_session_error(enum kafka_error error);
