#include "tests/fuzz/input.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct bytes take_bytes(struct bytes *input, size_t size)
{
    size = MIN(size, input->size);
    if (size == 0)
        return BYTES("");
    *input = (struct bytes){input->data + size, input->size - size};
    return (struct bytes){input->data - size, size};
}

uint8_t take_byte(struct bytes *input)
{
    return (uint8_t)*take_bytes(input, 1).data;
}

size_t take_below(struct bytes *input, size_t bound)
{
    return take_byte(input) % bound;
}

struct bytes take_piece(struct bytes *input)
{
    return take_bytes(input, take_byte(input));
}

uint64_t take_integer(struct bytes *input)
{
    uint64_t value = 0;
    struct bytes bytes = take_bytes(input, sizeof value);
    memcpy(&value, bytes.data, bytes.size);
    return value;
}

const char *as_file(struct bytes contents)
{
    static int fd = -1;
    static char path[32];
    if (fd < 0) {
        fd = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    if (ftruncate(fd, 0) != 0 || pwrite(fd, contents.data, contents.size, 0) < 0)
        found("cannot write a file in memory");
    return path;
}

void found(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}
