/* Small pieces of text parsing. Results borrow from their input. */
#pragma once

#include "protocol/support/bytes.h"

/* Without the spaces and control characters at either end. */
struct bytes bytes_trim(struct bytes text);
bool bytes_starts_with(struct bytes text, struct bytes prefix);
bool bytes_equal_ignoring_case(struct bytes a, struct bytes b);
/* All of `text` must be a decimal number, with or without a sign. */
[[nodiscard]] bool bytes_to_integer(struct bytes text, int64_t *number);

/* Takes what comes before the first `separator` off the front of *rest, with the separator. If
 * there is none it takes everything, and *rest becomes null. */
struct bytes bytes_take_until(struct bytes *rest, char separator);

/* Takes the next item, trimmed, off a list with commas. False once the list is used up. */
bool list_next_item(struct bytes *list, struct bytes *item);
/* The position of `item` in the list, or -1. */
int list_index_of(struct bytes list, struct bytes item);
