/* The server's logger: a line each on standard error, with the time. */
#pragma once

#include "broker/base/logger.h"

struct standard_error {
    struct logger logger;
    bool hides_info;
};

struct standard_error standard_error_logger(void);
