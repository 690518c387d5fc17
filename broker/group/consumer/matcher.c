#include "broker/group/consumer/matcher.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "broker/group/consumer/re2_syntax.h"

enum {
    LONGEST_PATTERN = 32767,
    MOST_BACKTRACKING_STEPS = 20000,
    /* PCRE2 keeps two lists of three numbers for each path that it follows at once. */
    AUTOMATON_WORKSPACE = 2 + 128 * 6,
};

static const char TOO_LARGE[] = "expression too large";

struct matcher {
    pcre2_code *code;
    pcre2_match_data *result;
    pcre2_match_context *limits;
    /* Backtracking is quicker for ordinary patterns, but explodes on some that RE2 takes in its
     * stride, such as (a*)*b. Those go to PCRE2's automaton from then on. */
    bool explodes;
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

struct matcher *matcher_new(struct bytes pattern, const char **fault)
{
    pcre2_code *code = compile(pattern, fault);
    if (code == NULL)
        return NULL;

    struct matcher *matcher = xcalloc(1, sizeof *matcher);
    matcher->code = code;
    matcher->result = pcre2_match_data_create(1, NULL);
    matcher->limits = pcre2_match_context_create(NULL);
    if (matcher->result == NULL || matcher->limits == NULL)
        abort();
    pcre2_set_match_limit(matcher->limits, MOST_BACKTRACKING_STEPS);
    return matcher;
}

static enum match run_automaton(struct matcher *matcher, struct bytes name)
{
    int workspace[AUTOMATON_WORKSPACE];
    int outcome = pcre2_dfa_match(matcher->code, (PCRE2_SPTR)name.data, name.size, 0, 0,
                                  matcher->result, NULL, workspace, COUNT_OF(workspace));
    if (outcome < 0)
        return outcome == PCRE2_ERROR_NOMATCH ? MATCH_NO : MATCH_TOO_COSTLY;
    /* It reports the longest match first. */
    return pcre2_get_ovector_pointer(matcher->result)[1] == name.size ? MATCH_YES : MATCH_NO;
}

enum match matcher_test(struct matcher *matcher, struct bytes name)
{
    if (!matcher->explodes) {
        int outcome = pcre2_match(matcher->code, (PCRE2_SPTR)name.data, name.size, 0,
                                  PCRE2_ENDANCHORED, matcher->result, matcher->limits);
        if (outcome >= 0 || outcome == PCRE2_ERROR_NOMATCH)
            return outcome >= 0 ? MATCH_YES : MATCH_NO;
        matcher->explodes = true;
    }
    return run_automaton(matcher, name);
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
