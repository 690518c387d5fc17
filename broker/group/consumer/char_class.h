/* The characters that one place in a pattern accepts. */
#pragma once

#include "protocol/codec/schema.h"

constexpr int32_t LAST_CODE_POINT = 0x10FFFF;

/* Zeroed, it accepts nothing. Set `ignores_case` before adding to it. */
struct char_class {
    uint64_t ascii[2];
    struct int32_array ranges; /* Past ASCII: the first and last character of each. */
    bool is_negated;
    bool ignores_case;
    bool needs_tables; /* Past ASCII, it may hold more than its ranges say. */
};

enum membership {
    CLASS_EXCLUDES,
    CLASS_INCLUDES,
    CLASS_CANNOT_TELL, /* Without Unicode's tables. No topic's name needs them. */
};

void char_class_add_range(struct char_class *class, int32_t first, int32_t last,
                          struct arena *arena);
/* By a name such as "alpha" or "d"; or such as "Lu" or "Greek". False if there is no such name. */
[[nodiscard]] bool char_class_add_ascii(struct char_class *class, struct bytes name, bool negated,
                                        struct arena *arena);
[[nodiscard]] bool char_class_add_unicode(struct char_class *class, struct bytes name, bool negated,
                                          struct arena *arena);

enum membership char_class_test(const struct char_class *class, int32_t character);
bool char_is_word(int32_t character);
