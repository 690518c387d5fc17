#include "broker/base/properties.h"

#include <stdlib.h>

#include "protocol/support/buffer.h"
#include "protocol/support/words.h"

struct reader {
    struct bytes rest;
    int line;
};

/* Trimmed. A line ends with LF, CR or both. */
static struct bytes next_line(struct reader *reader)
{
    struct bytes rest = reader->rest;
    size_t size = 0;
    while (size < rest.size && rest.data[size] != '\n' && rest.data[size] != '\r')
        size++;
    size_t used = MIN(size + 1, rest.size);
    if (used < rest.size && rest.data[size] == '\r' && rest.data[used] == '\n')
        used++;
    reader->rest = (struct bytes){rest.data + used, rest.size - used};
    reader->line++;
    return bytes_trim((struct bytes){rest.data, size});
}

/* Unlike Java, this overlooks spaces after the backslash, which nobody can see. */
static bool continues(struct bytes line)
{
    size_t backslashes = 0;
    while (backslashes < line.size && line.data[line.size - 1 - backslashes] == '\\')
        backslashes++;
    return backslashes % 2 == 1;
}

static void join_lines(struct reader *reader, struct bytes line, struct buffer *joined)
{
    joined->size = 0;
    for (; continues(line); line = next_line(reader))
        buffer_append(joined, line.data, line.size - 1);
    buffer_append(joined, line.data, line.size);
    buffer_append(joined, "", 1);
}

static bool read_hex(const char **at, unsigned *unit)
{
    char digits[5] = {0};
    if (strspn(*at, "0123456789abcdefABCDEF") < 4)
        return false;
    memcpy(digits, *at, 4);
    *at += 4;
    *unit = (unsigned)strtoul(digits, NULL, 16);
    return true;
}

/* What follows \u: one UTF-16 unit, or the first of a pair. */
static bool read_code_point(const char **at, unsigned *point)
{
    unsigned low;
    if (!read_hex(at, point) || *point == 0)
        return false;
    if (*point < 0xd800 || *point > 0xdfff)
        return true;
    if (*point > 0xdbff || strncmp(*at, "\\u", 2) != 0)
        return false;
    *at += 2;
    if (!read_hex(at, &low) || low < 0xdc00 || low > 0xdfff)
        return false;
    *point = 0x10000 + ((*point - 0xd800) << 10) + (low - 0xdc00);
    return true;
}

static char *write_utf8(char *out, unsigned point)
{
    static const unsigned first_bits[] = {0x00, 0xc0, 0xe0, 0xf0};
    int more = (point > 0x7f) + (point > 0x7ff) + (point > 0xffff);
    *out++ = (char)(first_bits[more] | point >> (6 * more));
    while (more-- > 0)
        *out++ = (char)(0x80 | ((point >> (6 * more)) & 0x3f));
    return out;
}

/* Reads up to the first unescaped character of `stops`. NULL if a \u is malformed. */
static const char *unescape(const char **at, const char *stops, struct arena *arena)
{
    static const char letters[] = "tnrf";
    char *text = arena_calloc(arena, strlen(*at) + 1, 1);
    for (char *out = text; strchr(stops, **at) == NULL;) {
        char letter = *(*at)++;
        unsigned point;
        if (letter != '\\' || **at == '\0') {
            *out++ = letter;
        } else if ((letter = *(*at)++, letter != 'u')) {
            const char *control = strchr(letters, letter);
            *out++ = control != NULL ? "\t\n\r\f"[control - letters] : letter;
        } else if (read_code_point(at, &point)) {
            out = write_utf8(out, point);
        } else {
            return NULL;
        }
    }
    return text;
}

static bool split(const char *at, struct arena *arena, struct property *property)
{
    property->name = unescape(&at, "=: \t\f", arena);
    at += strspn(at, " \t\f");
    at += *at == '=' || *at == ':';
    at += strspn(at, " \t\f");
    property->value = unescape(&at, "", arena);
    return property->name != NULL && property->value != NULL;
}

bool properties_parse(struct bytes text, struct arena *arena, struct property_array *properties,
                      struct problem *problem)
{
    const struct bytes byte_order_mark = BYTES("\xef\xbb\xbf");
    if (text.size > 0 && memchr(text.data, '\0', text.size) != NULL)
        return problem_set(problem, "line 1: this is UTF-16, or not text at all: save it as UTF-8");

    struct reader reader = {text, 0};
    struct buffer joined = {0};
    bool valid = true;
    while (valid && reader.rest.size > 0) {
        struct bytes line = next_line(&reader);
        /* On any line, since files get concatenated. */
        if (bytes_starts_with(line, byte_order_mark))
            line = bytes_trim(
                (struct bytes){line.data + byte_order_mark.size, line.size - byte_order_mark.size});
        if (line.size == 0 || line.data[0] == '#' || line.data[0] == '!')
            continue;

        struct property property = {.line = reader.line};
        join_lines(&reader, line, &joined);
        valid = split(joined.data, arena, &property) ||
                problem_set(problem,
                            "line %d: \\u must be followed by the four hex digits of a character: "
                            "write \\\\ for a backslash",
                            property.line);
        if (valid)
            property_array_add(arena, properties, property);
    }
    buffer_free(&joined);
    return valid;
}
