#include "broker/group/consumer/matcher.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "broker/group/consumer/re2_syntax.h"

enum {
    LONGEST_PATTERN = 32767,
    MOST_PATHS = 128,
};

/* PCRE2's automaton keeps two lists of three numbers for each path that it follows at once. */
#define WORKSPACE_SIZE(paths) (2 + 6 * (paths))

static const char TOO_LARGE[] = "expression too large";

/* PCRE2 does not say what a match cost, so each gets the least allowance that has been enough so
 * far, and is charged all of it. Backtracking is quicker for ordinary patterns, but explodes on
 * some that RE2 takes in its stride, such as (a*)*b. Those end up with the automaton. */
static const struct effort {
    uint32_t steps;
    uint32_t paths;
} efforts[] = {
    {.steps = 64},    {.steps = 256}, {.steps = 1024}, {.steps = 4096},
    {.steps = 16384}, {.paths = 16},  {.paths = 48},   {.paths = MOST_PATHS},
};

struct matcher {
    pcre2_code *code;
    pcre2_match_data *result;
    pcre2_match_context *limits;
    size_t effort;
    int64_t budget;
};

static pcre2_code *compile(struct bytes pattern, const char **fault)
{
    struct buffer rewritten = {0};
    pcre2_code *code = NULL;
    PCRE2_SIZE offset;
    int error;

    *fault = pattern.size > LONGEST_PATTERN ? TOO_LARGE : re2_to_pcre(pattern, &rewritten);
    if (*fault == NULL) {
        code = pcre2_compile((PCRE2_SPTR)buffer_bytes(&rewritten).data, rewritten.size,
                             PCRE2_UTF | PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS, &error, &offset,
                             NULL);
        if (code == NULL)
            *fault = error == PCRE2_ERROR_UNKNOWN_POSIX_CLASS ||
                             error == PCRE2_ERROR_UNKNOWN_UNICODE_PROPERTY
                         ? "invalid character class range"
                         : TOO_LARGE;
    }
    buffer_free(&rewritten);
    return code;
}

struct matcher *matcher_new(struct bytes pattern, int64_t budget, const char **fault)
{
    pcre2_code *code = compile(pattern, fault);
    if (code == NULL)
        return NULL;

    struct matcher *matcher = xcalloc(1, sizeof *matcher);
    matcher->code = code;
    matcher->budget = budget;
    matcher->result = pcre2_match_data_create(1, NULL);
    matcher->limits = pcre2_match_context_create(NULL);
    if (matcher->result == NULL || matcher->limits == NULL)
        abort();
    return matcher;
}

static int backtrack(struct matcher *matcher, struct bytes name, uint32_t most_steps)
{
    matcher->budget -= most_steps;
    pcre2_set_match_limit(matcher->limits, most_steps);
    return pcre2_match(matcher->code, (PCRE2_SPTR)name.data, name.size, 0, PCRE2_ENDANCHORED,
                       matcher->result, matcher->limits);
}

static int run_automaton(struct matcher *matcher, struct bytes name, size_t most_paths)
{
    int workspace[WORKSPACE_SIZE(MOST_PATHS)];

    /* At each character it compares every path with every other, several to a step. */
    matcher->budget -= (int64_t)(name.size * most_paths * most_paths / 4);
    int outcome = pcre2_dfa_match(matcher->code, (PCRE2_SPTR)name.data, name.size, 0, 0,
                                  matcher->result, NULL, workspace, WORKSPACE_SIZE(most_paths));
    /* It reports the longest match first. */
    bool is_partial = outcome >= 0 && pcre2_get_ovector_pointer(matcher->result)[1] < name.size;
    return is_partial ? PCRE2_ERROR_NOMATCH : outcome;
}

enum match matcher_test(struct matcher *matcher, struct bytes name)
{
    for (; matcher->effort < COUNT_OF(efforts) && matcher->budget > 0; matcher->effort++) {
        struct effort effort = efforts[matcher->effort];
        int outcome = effort.steps > 0 ? backtrack(matcher, name, effort.steps)
                                       : run_automaton(matcher, name, effort.paths);
        if (outcome >= 0 || outcome == PCRE2_ERROR_NOMATCH)
            return outcome >= 0 ? MATCH_YES : MATCH_NO;
    }
    return MATCH_TOO_COSTLY;
}

void matcher_free(struct matcher *matcher)
{
    if (matcher == NULL)
        return;
    pcre2_match_context_free(matcher->limits);
    pcre2_match_data_free(matcher->result);
    pcre2_code_free(matcher->code);
    free(matcher);
}
