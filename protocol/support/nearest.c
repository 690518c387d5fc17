#include "protocol/support/nearest.h"

#include <ctype.h>

#include "protocol/support/memory.h"

constexpr int LONGEST_COMPARED = 128;

void nearest_offer(struct nearest *nearest, const char *name)
{
    size_t length = MIN(nearest->wanted.size, LONGEST_COMPARED);
    size_t edits[LONGEST_COMPARED + 1];

    for (size_t i = 0; i <= length; i++)
        edits[i] = i;
    for (const char *letter = name; *letter != '\0'; letter++) {
        size_t diagonal = edits[0]++;
        for (size_t i = 1; i <= length; i++) {
            bool same = tolower((uint8_t)*letter) == tolower((uint8_t)nearest->wanted.data[i - 1]);
            size_t by_replacing = diagonal + (same ? 0 : 1);
            size_t by_inserting = MIN(edits[i], edits[i - 1]) + 1;
            diagonal = edits[i];
            edits[i] = MIN(by_replacing, by_inserting);
        }
    }
    if (nearest->name == NULL || edits[length] < nearest->distance) {
        nearest->name = name;
        nearest->distance = edits[length];
    }
}
