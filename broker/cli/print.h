/* Printing for people. Everything is escaped, so clients' text cannot drive the terminal. */
#pragma once

#include <jansson.h>

#include "protocol/support/buffer.h"

/* One line on standard output; the newline is added. */
void print_line(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same on standard error, after "muster: ". */
void print_error(const char *format, ...) PRINTF_LIKE(1, 2);

/* A table of an array of objects. `columns` names the keys to show, with spaces between; each
 * heading is its key in capitals. */
void print_table(const json_t *rows, const char *columns);

/* A value as a table shows it: text bare, null as "-", lists with commas. Not yet escaped. */
void buffer_append_json_value(struct buffer *buffer, const json_t *value);
