#include "storage/window.h"

const char *window_at(struct window *window, int64_t position, size_t size)
{
    if (position + (int64_t)size > window->end || window->error != 0)
        return NULL;
    if (window->memory != NULL)
        return window->memory + position;
    if (position >= window->start && window->held.size > 0 &&
        position + (int64_t)size <= window->start + (int64_t)window->held.size)
        return window->held.data + (position - window->start);

    size = MIN(MAX(size, window->read_ahead), (size_t)(window->end - position));
    window->start = position;
    window->held.size = 0;
    char *into = buffer_extend(&window->held, size);
    window->error = window->disk->read(window->disk, window->fd, position, into, size);
    return window->error == 0 ? into : NULL;
}

int64_t window_content_end(struct window *window, int64_t position)
{
    for (int64_t end = window->end; end > position;) {
        size_t size = (size_t)MIN(end - position, SEQUENTIAL_READ_AHEAD);
        const char *block = window_at(window, end - (int64_t)size, size);
        if (block == NULL)
            return end;
        for (; size > 0; size--, end--) {
            if (block[size - 1] != 0)
                return end;
        }
    }
    return position;
}

void window_free(struct window *window)
{
    buffer_free(&window->held);
}
