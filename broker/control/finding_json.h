#pragma once

#include <jansson.h>

#include "broker/base/findings.h"

/* An array, oldest first. */
json_t *findings_to_json(const struct findings *findings);
