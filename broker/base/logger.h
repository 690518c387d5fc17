/* Log lines. Each is escaped as a whole, so clients' text can go straight into one. */
#pragma once

#include "protocol/support/bytes.h"
#include "protocol/support/memory.h"

enum log_level {
    LOG_LEVEL_TRACE, /* A line of JSON from --trace. */
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_ERROR
};

struct logger {
    /* `line` has no newline, and is lent for the call. */
    void (*write)(struct logger *logger, enum log_level level, struct bytes line);
};

void log_line(struct logger *logger, enum log_level level, const char *format, ...)
    PRINTF_LIKE(3, 4);

#define log_info(logger, ...) log_line(logger, LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(logger, ...) log_line(logger, LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(logger, ...) log_line(logger, LOG_LEVEL_ERROR, __VA_ARGS__)
