/* Fault rules as JSON, for the control port and for --fault. */
#pragma once

#include <jansson.h>

#include "broker/api/faults.h"

#define FAULT_PARAMETERS "api client group topic partition node skip count error delay_ms action"

/* Checks the rule and puts it in force. NULL if it is wrong. */
[[nodiscard]] const struct fault_rule *fault_add_from_json(struct broker *broker, json_t *json,
                                                           struct problem *problem);
json_t *fault_to_json(const struct fault_rule *rule);
