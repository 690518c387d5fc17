/* Reading a control call's parameters, from JSON values or from their text in a query. */
#pragma once

#include <jansson.h>

#include "broker/api/table.h"

/* Each leaves *value alone if the parameter is absent or null, and returns false if it is wrong.
 * A handler then returns control_bad_request(&problem). */

/* The text borrows from `parameters`. */
[[nodiscard]] bool parameter_text(const json_t *parameters, const char *name, struct bytes *value,
                                  struct problem *problem);
[[nodiscard]] bool parameter_flag(const json_t *parameters, const char *name, bool *value,
                                  struct problem *problem);
/* A name that is "ms" or ends in "_ms" also takes a unit: 500ms, 45s, 10m, 2h, 7d. */
[[nodiscard]] bool parameter_integer(const json_t *parameters, const char *name, int64_t least,
                                     int64_t most, int64_t *value, struct problem *problem);
/* "api", by name. */
[[nodiscard]] bool parameter_api(const json_t *parameters, struct api_table *apis,
                                 const struct api_spec **value, struct problem *problem);

bool parameter_is_given(const json_t *parameters, const char *name);
/* Whether every member is among `names`, which has spaces between them. */
[[nodiscard]] bool parameters_are_known(json_t *parameters, const char *names,
                                        struct problem *problem);
