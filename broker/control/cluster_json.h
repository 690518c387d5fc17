/* Nodes, topics and elections, as the control port shows them. */
#pragma once

#include <jansson.h>

#include "broker/api/broker.h"
#include "broker/cluster/elections.h"

/* "up", "lagging", "out_of_sync" or "down". */
const char *node_state_name(const struct node *node);
json_t *nodes_to_json(const struct broker *broker);
json_t *topic_to_json(const struct topic *topic);

/* Appends to the object's "moved" and "discarded", and adds them if they are missing. */
void election_into_json(const struct election *election, json_t *object);
