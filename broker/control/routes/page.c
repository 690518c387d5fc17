/* The page's files hold no data, so they need no token. The page sends one with its own calls. */
#include "broker/control/route.h"
#include "protocol/support/embedded.h"

extern const struct embedded_file page_files[];

static const char *content_type_of(const char *path)
{
    const char *extension = strrchr(path, '.');

    if (strcmp(extension, ".js") == 0)
        return "text/javascript; charset=utf-8";
    if (strcmp(extension, ".css") == 0)
        return "text/css; charset=utf-8";
    return strcmp(extension, ".svg") == 0 ? "image/svg+xml" : "text/html; charset=utf-8";
}

static void write_file(struct buffer *body, const void *subject)
{
    const struct embedded_file *file = subject;
    buffer_append(body, file->contents.data, file->contents.size);
}

static struct control_reply serve(struct control_call *call, struct bytes name)
{
    for (const struct embedded_file *file = page_files; file->path != NULL; file++) {
        if (bytes_equal(name, bytes_of(strrchr(file->path, '/') + 1)))
            return control_reply_written(
                (struct reply_writer){content_type_of(file->path), write_file, file});
    }
    return control_refuse(STATUS_NOT_FOUND, "the page has no file \"%.*s\"", BYTES_ARGS(name));
}

static struct control_reply get_index(struct control_call *call)
{
    return serve(call, BYTES("index.html"));
}

static struct control_reply get_file(struct control_call *call)
{
    return serve(call, call->parts[0]);
}

const struct route page_routes[] = {
    {"GET", "/", "", get_index, .is_public = true},
    {"GET", "/page/{}", "", get_file, .is_public = true},
    {0},
};
