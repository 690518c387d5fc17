/* Who may use the control port. A web page on another site, open in the user's browser, may not. */
#pragma once

#include "broker/control/route.h"

/* Headers as sent, or NULL. */
struct admission_headers {
    const char *host;
    const char *origin;
    const char *fetch_site;
    const char *authorization;
};

/* Each gives STATUS_OK, or the status to refuse with. */
[[nodiscard]] int admission_check_site(const struct admission_headers *sent, bool is_loopback_only,
                                       struct problem *problem);
/* For routes that are not public. `token` is NULL if none is needed. */
[[nodiscard]] int admission_check_caller(const struct admission_headers *sent, const char *token,
                                         struct problem *problem);
