/* A run of bytes that someone else owns. Kafka's strings and byte fields both use it. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Not NUL-terminated. Kafka's null is data == NULL, which differs from empty. */
struct bytes {
    const char *data;
    size_t size;
};

#define BYTES(literal) ((struct bytes){"" literal, sizeof(literal) - 1})
#define NULL_BYTES ((struct bytes){NULL, 0})
/* The two arguments of a "%.*s". */
#define BYTES_ARGS(b) (int)(b).size, ((b).data != NULL ? (b).data : "")

static inline struct bytes bytes_of(const char *text)
{
    return (struct bytes){text, text != NULL ? strlen(text) : 0};
}

static inline bool bytes_is_null(struct bytes bytes)
{
    return bytes.data == NULL;
}

/* Null equals empty here. */
static inline bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

int bytes_compare(struct bytes a, struct bytes b);

/* A heap copy with a NUL after its end, for bytes_free(). Null stays null. */
struct bytes bytes_dup(struct bytes bytes);
void bytes_free(struct bytes bytes);
/* Makes *owned a copy of value, freeing what it held. */
void bytes_replace(struct bytes *owned, struct bytes value);

/* Decodes the UTF-8 sequence at *at and steps past it; a stray byte gives -1 and one step. */
int32_t bytes_next_code_point(struct bytes text, size_t *at);
bool bytes_is_utf8(struct bytes text);
/* String.length() and String.hashCode(), by which Kafka limits and places text. */
size_t bytes_java_length(struct bytes text);
int32_t bytes_java_hash(struct bytes text);
