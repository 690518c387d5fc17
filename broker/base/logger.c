#include "broker/base/logger.h"

#include "protocol/support/buffer.h"

void log_line(struct logger *logger, enum log_level level, const char *format, ...)
{
    struct buffer line = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf_printable(&line, format, arguments);
    va_end(arguments);
    logger->write(logger, level, buffer_bytes(&line));
    buffer_free(&line);
}
