/* Kafka reads patterns with RE2/J. This turns one into the steps of an automaton that matches the
 * same names, and refuses what RE2/J refuses. */
#pragma once

#include "broker/group/consumer/char_class.h"

/* What holds at a place between two characters. */
enum {
    AT_TEXT_START = 1 << 0,
    AT_TEXT_END = 1 << 1,
    AT_LINE_START = 1 << 2,
    AT_LINE_END = 1 << 3,
    AT_WORD_EDGE = 1 << 4,
    AT_NO_WORD_EDGE = 1 << 5,
};

/* Distances are relative, so a run of steps can be copied. To pass the last step is to match. */
struct re2_step {
    enum {
        RE2_READ,    /* A character of the class with this index. */
        RE2_REQUIRE, /* A place where one of these bits holds. */
        RE2_JUMP,
        RE2_FORK, /* Both jump and go on. */
    } kind;
    int32_t operand;
};

DECLARE_VALUE_ARRAY(re2_step_array, struct re2_step)
DECLARE_VALUE_ARRAY(char_class_array, struct char_class)

struct re2_program {
    struct re2_step_array steps;
    struct char_class_array classes;
};

/* The program is right for names of up to `longest_name` characters, which keeps it small.
 * Returns NULL, or RE2/J's description of the fault. */
[[nodiscard]] const char *re2_compile(struct bytes pattern, int32_t longest_name,
                                      struct arena *arena, struct re2_program *program);
