#include "protocol/support/words.h"

#include <ctype.h>
#include <stdckdint.h>

struct bytes bytes_trim(struct bytes text)
{
    while (text.size > 0 && (unsigned char)text.data[0] <= ' ')
        text = (struct bytes){text.data + 1, text.size - 1};
    while (text.size > 0 && (unsigned char)text.data[text.size - 1] <= ' ')
        text.size--;
    return text;
}

bool bytes_starts_with(struct bytes text, struct bytes prefix)
{
    return text.size >= prefix.size && bytes_equal((struct bytes){text.data, prefix.size}, prefix);
}

bool bytes_equal_ignoring_case(struct bytes a, struct bytes b)
{
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (tolower((unsigned char)a.data[i]) != tolower((unsigned char)b.data[i]))
            return false;
    return true;
}

bool bytes_to_integer(struct bytes text, int64_t *number)
{
    bool is_negative = text.size > 0 && text.data[0] == '-';
    size_t first = text.size > 0 && (is_negative || text.data[0] == '+');
    int64_t value = 0;
    for (size_t i = first; i < text.size; i++) {
        int digit = text.data[i] - '0';
        if (digit < 0 || digit > 9 || ckd_mul(&value, value, 10) ||
            ckd_add(&value, value, is_negative ? -digit : digit))
            return false;
    }
    *number = value;
    return text.size > first;
}

struct bytes bytes_take_until(struct bytes *rest, char separator)
{
    struct bytes taken = *rest;
    const char *found = taken.size > 0 ? memchr(taken.data, separator, taken.size) : NULL;
    if (found == NULL) {
        *rest = NULL_BYTES;
        return taken;
    }
    taken.size = (size_t)(found - taken.data);
    *rest = (struct bytes){found + 1, rest->size - taken.size - 1};
    return taken;
}

bool list_next_item(struct bytes *list, struct bytes *item)
{
    if (list->size == 0)
        return false;
    *item = bytes_trim(bytes_take_until(list, ','));
    if (list->size == 0 && !bytes_is_null(*list))
        *list = BYTES(" "); /* An empty item follows a last comma. */
    return true;
}

int list_index_of(struct bytes list, struct bytes item)
{
    struct bytes next;
    for (int index = 0; list_next_item(&list, &next); index++)
        if (bytes_equal(next, item))
            return index;
    return -1;
}
