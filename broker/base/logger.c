#include "broker/base/logger.h"

#include "protocol/support/buffer.h"

void log_line(struct logger *logger, enum log_level level, const char *format, ...)
{
    struct buffer raw = {0};
    struct buffer line = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&raw, format, arguments);
    va_end(arguments);
    buffer_append_printable(&line, buffer_bytes(&raw));
    logger->write(logger, level, buffer_bytes(&line));
    buffer_free(&raw);
    buffer_free(&line);
}
