/* What broker, topic and group settings share: a row that describes one, and its parsing. */
#pragma once

#include "protocol/support/arena.h"
#include "protocol/support/problem.h"
#include "protocol/support/words.h"

enum setting_type {
    SETTING_TYPE_BOOL,
    SETTING_TYPE_INT,
    SETTING_TYPE_LONG,
    SETTING_TYPE_DOUBLE,
    SETTING_TYPE_TEXT,
    SETTING_TYPE_LIST,    /* Text with commas between its items. */
    SETTING_TYPE_SECRET,  /* Text that is never shown. */
    SETTING_TYPE_CHOICE,  /* One of the row's words, as its index. */
    SETTING_TYPE_CHOICES, /* A list of the row's words, as a bit for each index. */
};

#define SETTING_C_TYPE_BOOL bool
#define SETTING_C_TYPE_INT int32_t
#define SETTING_C_TYPE_LONG int64_t
#define SETTING_C_TYPE_DOUBLE double
#define SETTING_C_TYPE_TEXT const char *
#define SETTING_C_TYPE_LIST const char *
#define SETTING_C_TYPE_SECRET const char *
#define SETTING_C_TYPE_CHOICE int32_t
#define SETTING_C_TYPE_CHOICES int32_t

struct setting_row {
    const char *name;
    enum setting_type type;
    uint16_t offset;   /* Of its field. */
    const char *usual; /* The default, or NULL if it has none. */
    int64_t least, most;
    const char *words; /* With commas between them. */
    const char *help;
};

/* For a CHOICE or CHOICES, the "least" column holds the words, and "most" is 0 or this. */
constexpr int SETTING_EXACT_CASE = 1;

#define SETTING_ROW(owner, field, row_name, row_type, row_usual, row_least, row_most, row_help)    \
    {.name = row_name,                                                                             \
     .type = SETTING_TYPE_##row_type,                                                              \
     .offset = offsetof(owner, field),                                                             \
     .usual = row_usual,                                                                           \
     .least = _Generic(row_least, char *: 0, default: row_least),                                  \
     .most = row_most,                                                                             \
     .words = _Generic(row_least, char *: row_least, default: NULL),                               \
     .help = row_help}

/* The help of a setting that is only checked, kept and described, for the tools that read it. */
#define NO_EFFECT ""

struct setting_table {
    const struct setting_row *rows;
    size_t count;
};

/* NULL if there is none. */
const struct setting_row *setting_find(struct setting_table table, struct bytes name);

/* Stores the value in the row's field of `owner`, or fails in Kafka's words and stores nothing.
 * Texts are copied to `arena`; without one they are accepted and left out. */
[[nodiscard]] bool setting_parse(const struct setting_row *row, struct bytes value, void *owner,
                                 struct arena *arena, struct problem *problem);

/* A valid value as Kafka shows it: "TRUE " is "true", and "a, b" is "a,b". */
struct bytes setting_normalize(const struct setting_row *row, struct bytes value,
                               struct arena *arena);
