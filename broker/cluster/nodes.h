/* What can be done to a node. Doing it to a node that is already so changes nothing. */
#pragma once

#include "broker/cluster/elections.h"

/* Each holds the election that follows, which then lists the changes. They return false, with
 * nothing changed, if the disk is full. */

/* Hands its partitions over first, with all that their new leaders lack. */
[[nodiscard]] bool node_stop(struct node *node, struct election *election);
[[nodiscard]] bool node_crash(struct node *node, struct election *election);
[[nodiscard]] bool node_start(struct node *node, struct election *election);

/* For a node that is up. Going down ends its lag. */
void node_lag(struct node *node);
void node_catch_up(struct node *node);
