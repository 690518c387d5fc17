/* What the subcommands about groups print alike. */
#pragma once

#include "broker/control/finding_json.h"

/* One line, with the value under `key`. */
void print_field(const json_t *object, const char *key);
/* What the group in a reply is doing now. */
void print_status(const json_t *group);

/* `print` is print_line() or print_error(). */
void print_findings(const json_t *findings, void (*print)(const char *format, ...));
/* For `run --strict`: prints them on standard error, and gives whether none is a violation. */
bool print_strict_verdict(const struct findings *findings);
