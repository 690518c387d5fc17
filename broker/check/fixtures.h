/* Makes the topics that a run asks for, and removes what the run leaves behind. */
#pragma once

#include "broker/check/visit.h"

struct fixture_topic {
    const char *name;
    int partitions;
    int replicas;
    json_t *configs; /* An object. May be NULL. */
};

/* Returns once every node knows the topic and every partition's leader serves it. */
[[nodiscard]] bool fixtures_create_topic(struct visit *visit, const struct fixture_topic *topic);

/* A Kafka node refuses its first requests for a producer id while it fetches a block of them. */
void fixtures_await_producer_ids(const struct target *target);

/* Ends the transactions, and deletes the groups and topics, that the visit named under its
 * prefix. Does what it can, and leaves the visit's problem as it was. */
void fixtures_remove(struct visit *visit);
