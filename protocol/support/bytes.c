#include "protocol/support/bytes.h"

#include <stdlib.h>

#include "protocol/support/memory.h"

constexpr int REPLACEMENT_CHARACTER = 0xFFFD;
constexpr int FIRST_SUPPLEMENTARY = 0x10000;

int bytes_compare(struct bytes a, struct bytes b)
{
    size_t shared = MIN(a.size, b.size);
    int order = shared > 0 ? memcmp(a.data, b.data, shared) : 0;

    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

struct bytes bytes_dup(struct bytes bytes)
{
    if (bytes_is_null(bytes))
        return NULL_BYTES;
    char *copy = xmalloc(bytes.size + 1);
    memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return (struct bytes){copy, bytes.size};
}

void bytes_free(struct bytes bytes)
{
    free((char *)bytes.data);
}

void bytes_replace(struct bytes *owned, struct bytes value)
{
    if (bytes_is_null(*owned) == bytes_is_null(value) && bytes_equal(*owned, value))
        return;
    struct bytes copy = bytes_dup(value);
    bytes_free(*owned);
    *owned = copy;
}

int32_t bytes_next_code_point(struct bytes text, size_t *at)
{
    static const int32_t smallest[] = {0, 0x80, 0x800, FIRST_SUPPLEMENTARY};
    uint8_t lead = (uint8_t)text.data[(*at)++];

    if (lead < 0x80)
        return lead;
    size_t following = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    if (lead < 0xC0 || lead > 0xF4 || following > text.size - *at)
        return -1;
    int32_t point = lead & (0x3F >> following);
    for (size_t i = 0; i < following; i++) {
        uint8_t next = (uint8_t)text.data[*at + i];
        if ((next & 0xC0) != 0x80)
            return -1;
        point = point << 6 | (next & 0x3F);
    }
    if (point < smallest[following] || point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF))
        return -1;
    *at += following;
    return point;
}

bool bytes_is_utf8(struct bytes text)
{
    for (size_t at = 0; at < text.size;)
        if (bytes_next_code_point(text, &at) < 0)
            return false;
    return true;
}

size_t bytes_java_length(struct bytes text)
{
    size_t length = 0;

    for (size_t at = 0; at < text.size;)
        length += bytes_next_code_point(text, &at) >= FIRST_SUPPLEMENTARY ? 2 : 1;
    return length;
}

int32_t bytes_java_hash(struct bytes text)
{
    uint32_t hash = 0;

    for (size_t at = 0; at < text.size;) {
        int32_t point = bytes_next_code_point(text, &at);
        if (point >= FIRST_SUPPLEMENTARY) {
            hash = hash * 31 + 0xD800 + (uint32_t)((point - FIRST_SUPPLEMENTARY) >> 10);
            point = 0xDC00 + (point & 0x3FF);
        }
        hash = hash * 31 + (uint32_t)(point < 0 ? REPLACEMENT_CHARACTER : point);
    }
    return (int32_t)hash;
}
