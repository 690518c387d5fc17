#include "broker/net/standard_error.h"

#include <stdio.h>
#include <uv.h>

#include "protocol/support/buffer.h"

/* UTC by arithmetic, because the C library's conversions first load the time zone's file. */
static void append_time(struct buffer *out)
{
    uv_timeval64_t now;

    uv_gettimeofday(&now);
    int seconds = (int)(now.tv_sec % 86400);
    buffer_printf(out, "%02d:%02d:%02d.%03dZ ", seconds / 3600, seconds / 60 % 60, seconds % 60,
                  now.tv_usec / 1000);
}

static void write_line(struct logger *logger, enum log_level level, struct bytes line)
{
    static const char *const labels[] = {
        [LOG_LEVEL_INFO] = "", [LOG_LEVEL_WARNING] = "warning: ", [LOG_LEVEL_ERROR] = "error: "};
    struct buffer out = {0};

    if (level == LOG_LEVEL_INFO && CONTAINER_OF(logger, struct standard_error, logger)->hides_info)
        return;
    if (level != LOG_LEVEL_TRACE) {
        append_time(&out);
        buffer_printf(&out, "muster: %s", labels[level]);
    }
    buffer_append(&out, line.data, line.size);
    buffer_append(&out, "\n", 1);
    fwrite(out.data, 1, out.size, stderr);
    buffer_free(&out);
}

struct standard_error standard_error_logger(void)
{
    return (struct standard_error){.logger.write = write_line};
}
