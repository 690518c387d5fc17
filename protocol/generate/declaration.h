/* A parsed .msg file. protocol/messages/README.md describes the language. */
#pragma once

#include "protocol/codec/schema.h"

constexpr int MOST_FIELDS = 64;
constexpr int MOST_STRUCTS = 64;

/* How a declared type is spelt in C. */
struct primitive {
    const char *name;
    const char *c_type;
    const char *array_type;
    const char *field_type;
};

struct declared_field {
    const char *name;
    const struct primitive *primitive; /* Either this, */
    struct declared_struct *nested;    /* or this. */
    bool is_array;
    struct versions versions;
    struct versions nullable;
    int tag;
    const char *default_text;
    const char *role;
};

struct declared_struct {
    const char *name;
    int first_flexible;
    struct declared_field fields[MOST_FIELDS];
    int field_count;
};

struct declarations {
    const char *api; /* NULL in a file of plain messages. */
    int key;
    struct versions versions;
    int first_flexible;
    struct declared_struct *structs[MOST_STRUCTS]; /* Each after those it contains. */
    int struct_count;
};

/* Exits with the file, line and cause if the file is wrong. All memory is the arena's. */
struct declarations *parse_declarations(const char *path, struct arena *arena);

void emit_header(const struct declarations *declarations);
void emit_tables(const struct declarations *declarations, const char *path);
