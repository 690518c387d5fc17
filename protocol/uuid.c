#include "protocol/uuid.h"

constexpr int DIGITS = 22;
constexpr int BITS = 128;

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

struct uuid_text uuid_format(struct uuid id)
{
    struct uuid_text out = {{0}};

    for (int digit = 0; digit < DIGITS; digit++) {
        int value = 0;
        for (int bit = digit * 6; bit < digit * 6 + 6; bit++)
            value = value << 1 | (bit < BITS ? id.bytes[bit / 8] >> (7 - bit % 8) & 1 : 0);
        out.text[digit] = alphabet[value];
    }
    return out;
}

bool uuid_from_text(struct bytes text, struct uuid *id)
{
    if (text.size != DIGITS)
        return false;
    *id = (struct uuid){{0}};
    for (int bit = 0; bit < BITS; bit++) {
        const char *letter = memchr(alphabet, text.data[bit / 6], sizeof alphabet - 1);
        if (letter == NULL)
            return false;
        id->bytes[bit / 8] |=
            (uint8_t)(((letter - alphabet) >> (5 - bit % 6) & 1) << (7 - bit % 8));
    }
    return true;
}
