#include "broker/cli/print.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/support/arena.h"

constexpr int MOST_COLUMNS = 16;
constexpr int COLUMN_GAP = 2;
constexpr int WIDEST_ALIGNED_CELL = 80;

PRINTF_LIKE(3, 0)
static void print_escaped(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    struct buffer line = {0};

    buffer_vprintf_printable(&line, format, arguments);
    fprintf(stream, "%s%.*s\n", prefix, BYTES_ARGS(buffer_bytes(&line)));
    buffer_free(&line);
}

void print_line(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_escaped(stdout, "", format, arguments);
    va_end(arguments);
}

void print_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_escaped(stderr, "muster: ", format, arguments);
    va_end(arguments);
}

void buffer_append_json_value(struct buffer *buffer, const json_t *value)
{
    if (json_is_string(value)) {
        buffer_append(buffer, json_string_value(value), json_string_length(value));
    } else if (json_array_size(value) > 0) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            buffer_append(buffer, ",", i > 0);
            buffer_append_json_value(buffer, json_array_get(value, i));
        }
    } else if (value == NULL || json_is_null(value) || json_is_array(value)) {
        buffer_append(buffer, "-", 1);
    } else {
        char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(6));
        buffer_append(buffer, text, strlen(text));
        free(text);
    }
}

static struct bytes heading_cell(struct arena *arena, const char *key)
{
    struct bytes cell = arena_copy(arena, bytes_of(key));

    for (char *letter = (char *)cell.data; *letter != '\0'; letter++)
        *letter = (char)toupper((uint8_t)*letter);
    return cell;
}

static struct bytes value_cell(struct arena *arena, const json_t *value)
{
    struct buffer raw = {0};
    struct buffer escaped = {0};

    buffer_append_json_value(&raw, value);
    buffer_append_printable(&escaped, buffer_bytes(&raw));
    struct bytes cell = arena_copy(arena, buffer_bytes(&escaped));
    buffer_free(&raw);
    buffer_free(&escaped);
    return cell;
}

void print_table(const json_t *rows, const char *columns)
{
    struct arena arena = {0};
    size_t line_count = json_array_size(rows) + 1;
    struct bytes(*cells)[MOST_COLUMNS] = arena_calloc(&arena, line_count, sizeof *cells);
    size_t widths[MOST_COLUMNS] = {0};
    size_t count = 0;
    char *rest = (char *)arena_copy(&arena, bytes_of(columns)).data;

    for (const char *key; count < MOST_COLUMNS && (key = strsep(&rest, " ")) != NULL; count++) {
        for (size_t line = 0; line < line_count; line++) {
            cells[line][count] =
                line == 0
                    ? heading_cell(&arena, key)
                    : value_cell(&arena, json_object_get(json_array_get(rows, line - 1), key));
            size_t width = bytes_java_length(cells[line][count]);
            if (width <= WIDEST_ALIGNED_CELL)
                widths[count] = MAX(widths[count], width);
        }
    }
    for (size_t line = 0; line < line_count; line++) {
        for (size_t column = 0; column < count; column++) {
            size_t width = MIN(bytes_java_length(cells[line][column]), widths[column]);
            int padding = column + 1 < count ? (int)(widths[column] - width) + COLUMN_GAP : 0;
            printf("%s%*s", cells[line][column].data, padding, "");
        }
        putchar('\n');
    }
    arena_free(&arena);
}
