/* Follows every path through the automaton at once, so each step runs once per character at most.
 */
#include "broker/group/consumer/matcher.h"

#include <stdlib.h>

#include "broker/group/consumer/re2_syntax.h"

constexpr int LONGEST_TOPIC_NAME = 249;
constexpr int NO_CHARACTER = -1;
constexpr int REPLACEMENT_CHARACTER = 0xFFFD;

struct matcher {
    struct bytes pattern;
    int64_t budget;
    int32_t longest_name; /* That the program is right for. */
    struct re2_program program;
    /* Each has room for every step, and for the end. */
    int32_t *reached, *readers;
    int64_t *reached_at; /* The latest place at which each step was. */
    int32_t reached_count;
    int64_t place; /* Counts on from name to name. */
    struct arena arena;
};

static const char *compile(struct matcher *matcher, int32_t longest_name)
{
    struct arena *arena = &matcher->arena;
    struct re2_program program;
    const char *fault = re2_compile(matcher->pattern, longest_name, arena, &program);
    if (fault != NULL)
        return fault;

    size_t room = (size_t)program.steps.count + 1;
    matcher->program = program;
    matcher->longest_name = longest_name;
    matcher->reached = arena_alloc(arena, room * sizeof *matcher->reached);
    matcher->readers = arena_alloc(arena, room * sizeof *matcher->readers);
    matcher->reached_at = arena_calloc(arena, room, sizeof *matcher->reached_at);
    return NULL;
}

struct matcher *matcher_new(struct bytes pattern, int64_t budget, const char **fault)
{
    struct matcher *matcher = xmalloc(sizeof *matcher);
    *matcher = (struct matcher){pattern, budget};
    *fault = compile(matcher, LONGEST_TOPIC_NAME);
    if (*fault == NULL)
        return matcher;
    matcher_free(matcher);
    return NULL;
}

static int32_t what_holds_between(int32_t before, int32_t after)
{
    return (before == NO_CHARACTER ? AT_TEXT_START | AT_LINE_START : 0) |
           (after == NO_CHARACTER ? AT_TEXT_END | AT_LINE_END : 0) |
           (before == '\n' ? AT_LINE_START : 0) | (after == '\n' ? AT_LINE_END : 0) |
           (char_is_word(before) != char_is_word(after) ? AT_WORD_EDGE : AT_NO_WORD_EDGE);
}

static void reach(struct matcher *matcher, int32_t index)
{
    if (matcher->reached_at[index] != matcher->place)
        matcher->reached[matcher->reached_count++] = index;
    matcher->reached_at[index] = matcher->place;
}

/* Takes every step that needs no character. Returns how many are left to read one. */
static int32_t spread(struct matcher *matcher, int32_t holds)
{
    int32_t count = 0;
    while (matcher->reached_count > 0) {
        int32_t index = matcher->reached[--matcher->reached_count];
        if (index == matcher->program.steps.count)
            continue;
        struct re2_step step = matcher->program.steps.items[index];
        matcher->budget--;
        if (step.kind == RE2_READ)
            matcher->readers[count++] = index;
        if (step.kind == RE2_JUMP || step.kind == RE2_FORK)
            reach(matcher, index + step.operand);
        if (step.kind == RE2_FORK || (step.kind == RE2_REQUIRE && (step.operand & holds) != 0))
            reach(matcher, index + 1);
    }
    return count;
}

/* Returns false if a class cannot tell. */
static bool read_character(struct matcher *matcher, int32_t reader_count, int32_t character)
{
    const struct re2_program *program = &matcher->program;
    matcher->place++;
    for (const int32_t *at = matcher->readers; at < matcher->readers + reader_count; at++) {
        const struct char_class *class = &program->classes.items[program->steps.items[*at].operand];
        enum membership membership = char_class_test(class, character);
        matcher->budget -= character > INT8_MAX ? class->ranges.count : 0;
        if (membership == CLASS_CANNOT_TELL || (character > INT8_MAX && matcher->budget <= 0))
            return false;
        if (membership == CLASS_INCLUDES)
            reach(matcher, *at + 1);
    }
    return true;
}

enum match matcher_test(struct matcher *matcher, struct bytes name)
{
    if (matcher->budget <= 0 ||
        (name.size > (size_t)matcher->longest_name && compile(matcher, INT16_MAX) != NULL))
        return MATCH_TOO_COSTLY;

    int32_t before = NO_CHARACTER;
    matcher->place++;
    matcher->reached_count = 0;
    reach(matcher, 0);
    for (size_t at = 0; at < name.size;) {
        int32_t next = bytes_next_code_point(name, &at);
        next = next >= 0 ? next : REPLACEMENT_CHARACTER;
        if (!read_character(matcher, spread(matcher, what_holds_between(before, next)), next) ||
            (at > LONGEST_TOPIC_NAME && matcher->budget <= 0))
            return MATCH_TOO_COSTLY;
        if (matcher->reached_count == 0)
            return MATCH_NO;
        before = next;
    }
    spread(matcher, what_holds_between(before, NO_CHARACTER));
    return matcher->reached_at[matcher->program.steps.count] == matcher->place ? MATCH_YES
                                                                               : MATCH_NO;
}

void matcher_free(struct matcher *matcher)
{
    if (matcher != NULL)
        arena_free(&matcher->arena);
    free(matcher);
}
