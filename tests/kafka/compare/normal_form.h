/* Rewrites a reply without what may differ between two brokers that agree: ids, times and order. */
#pragma once

#include "broker/check/visit.h"

/* `labels` is an object that starts empty, and remembers the ids that this broker has handed out.
 * The caller owns the result. */
json_t *normal_form(const struct actor_reply *reply, const struct visit *visit, json_t *labels);

/* Lends what stands for the id, which is the next label if the id is new. */
json_t *producer_label(json_t *labels, json_int_t id);

/* A new list of the elements, in an order that depends only on their contents. */
json_t *sorted_list(const json_t *list);
