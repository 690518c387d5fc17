#include "broker/base/setting_value.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/support/buffer.h"

constexpr int LONGEST_NUMBER = 64;
constexpr int LONGEST_QUOTE = 200;

const struct setting_row *setting_find(struct setting_table table, struct bytes name)
{
    for (size_t i = 0; i < table.count; i++)
        if (bytes_equal(name, bytes_of(table.rows[i].name)))
            return &table.rows[i];
    return NULL;
}

static bool invalid(const struct setting_row *row, struct bytes value, const char *reason,
                    struct problem *problem)
{
    value.size = MIN(value.size, LONGEST_QUOTE);
    return problem_set(problem, "Invalid value %.*s for configuration %s: %s", BYTES_ARGS(value),
                       row->name, reason);
}

static bool out_of_range(const struct setting_row *row, struct bytes value, bool too_small,
                         struct problem *problem)
{
    char reason[64];
    snprintf(reason, sizeof reason, "Value must be %s %" PRId64,
             too_small ? "at least" : "no more than", too_small ? row->least : row->most);
    return invalid(row, bytes_trim(value), reason, problem);
}

static bool read_double(struct bytes value, double *number)
{
    char text[LONGEST_NUMBER] = {0};
    char *end;
    value = bytes_trim(value);
    if (value.size == 0 || value.size >= sizeof text)
        return false;
    memcpy(text, value.data, value.size);
    *number = strtod(text, &end);
    return *end == '\0' && strspn(text, "+-.0123456789eE") == value.size;
}

static bool parse_integer(const struct setting_row *row, struct bytes value, void *field,
                          struct problem *problem)
{
    bool is_long = row->type == SETTING_TYPE_LONG;
    int64_t number;
    if (!bytes_to_integer(bytes_trim(value), &number) || (!is_long && number != (int32_t)number))
        return invalid(row, value,
                       is_long ? "Not a number of type LONG" : "Not a number of type INT", problem);
    if (number < row->least || number > row->most)
        return out_of_range(row, value, number < row->least, problem);
    if (is_long)
        *(int64_t *)field = number;
    else
        *(int32_t *)field = (int32_t)number;
    return true;
}

static bool parse_double(const struct setting_row *row, struct bytes value, double *field,
                         struct problem *problem)
{
    double number;
    if (!read_double(value, &number))
        return invalid(row, value, "Not a number of type DOUBLE", problem);
    if (number < (double)row->least || number > (double)row->most)
        return out_of_range(row, value, number < (double)row->least, problem);
    *field = number;
    return true;
}

static bool parse_bool(const struct setting_row *row, struct bytes value, bool *field,
                       struct problem *problem)
{
    bool is_true = bytes_equal_ignoring_case(bytes_trim(value), BYTES("true"));
    if (!is_true && !bytes_equal_ignoring_case(bytes_trim(value), BYTES("false")))
        return invalid(row, value, "Expected value to be either true or false", problem);
    *field = is_true;
    return true;
}

static bool parse_word(const struct setting_row *row, struct bytes value, int32_t *field,
                       struct problem *problem)
{
    struct bytes words = bytes_of(row->words);
    struct bytes word;
    for (int32_t index = 0; list_next_item(&words, &word); index++) {
        if (row->most == SETTING_EXACT_CASE ? bytes_equal(word, value)
                                            : bytes_equal_ignoring_case(word, value)) {
            *field = index;
            return true;
        }
    }
    struct buffer reason = {0};
    buffer_printf(&reason, "String must be one of:");
    for (words = bytes_of(row->words); list_next_item(&words, &word);)
        buffer_printf(&reason, " %.*s%s", BYTES_ARGS(word), words.size > 0 ? "," : "");
    invalid(row, value, reason.data, problem);
    buffer_free(&reason);
    return false;
}

static bool parse_words(const struct setting_row *row, struct bytes value, int32_t *field,
                        struct problem *problem)
{
    int32_t bits = 0;
    struct bytes item;
    while (list_next_item(&value, &item)) {
        int32_t index;
        if (item.size == 0)
            return problem_set(problem, "Configuration '%s' values must not be empty.", row->name);
        if (!parse_word(row, item, &index, problem))
            return false;
        bits |= 1 << index;
    }
    *field = bits;
    return true;
}

bool setting_parse(const struct setting_row *row, struct bytes value, void *owner,
                   struct arena *arena, struct problem *problem)
{
    void *field = (char *)owner + row->offset;
    switch (row->type) {
    case SETTING_TYPE_BOOL:
        return parse_bool(row, value, field, problem);
    case SETTING_TYPE_INT:
    case SETTING_TYPE_LONG:
        return parse_integer(row, value, field, problem);
    case SETTING_TYPE_DOUBLE:
        return parse_double(row, value, field, problem);
    case SETTING_TYPE_CHOICE:
        return parse_word(row, bytes_trim(value), field, problem);
    case SETTING_TYPE_CHOICES:
        return parse_words(row, bytes_trim(value), field, problem);
    default:
        if (arena != NULL)
            *(const char **)field = setting_normalize(row, value, arena).data;
        return true;
    }
}

static struct bytes normalize_list(struct bytes list, bool drops_repeats, struct arena *arena)
{
    char *text = arena_calloc(arena, list.size + 1, 1);
    size_t size = 0;
    struct bytes item;
    for (bool first = true; list_next_item(&list, &item); first = false) {
        if (drops_repeats && list_index_of((struct bytes){text, size}, item) >= 0)
            continue;
        if (!first)
            text[size++] = ',';
        memcpy(text + size, item.data, item.size);
        size += item.size;
    }
    return (struct bytes){text, size};
}

/* The fewest digits that read back the same, with a point, as Java prints a ratio. */
static struct bytes normalize_double(double number, struct arena *arena)
{
    struct bytes text;
    int decimals = 1;
    do
        text = arena_printf(arena, "%.*f", decimals++, number);
    while (decimals <= 20 && strtod(text.data, NULL) != number);
    return text;
}

struct bytes setting_normalize(const struct setting_row *row, struct bytes value,
                               struct arena *arena)
{
    int64_t integer;
    double number;
    if (bytes_is_null(value))
        return value;
    value = bytes_trim(value);
    if (row->type == SETTING_TYPE_BOOL)
        return bytes_equal_ignoring_case(value, BYTES("true")) ? BYTES("true") : BYTES("false");
    if (row->type == SETTING_TYPE_LIST || row->type == SETTING_TYPE_CHOICES)
        return normalize_list(value, row->type == SETTING_TYPE_CHOICES, arena);
    if (row->type == SETTING_TYPE_DOUBLE && read_double(value, &number))
        return normalize_double(number, arena);
    if ((row->type == SETTING_TYPE_INT || row->type == SETTING_TYPE_LONG) &&
        bytes_to_integer(value, &integer))
        return arena_printf(arena, "%" PRId64, integer);
    return arena_copy(arena, value);
}
