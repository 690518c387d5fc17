/* Every expected answer and message here is what RE2/J 1.8 gives, but for the limits on cost. */
#include "broker/group/consumer/matcher.h"
#include "protocol/support/memory.h"
#include "tests/unit/support/suite.h"

static enum match match(const char *pattern, const char *name)
{
    const char *fault;
    struct matcher *matcher = matcher_new(bytes_of(pattern), INT64_MAX, &fault);

    ck_assert_msg(matcher != NULL, "%s: %s", pattern, fault);
    enum match result = matcher_test(matcher, bytes_of(name));
    matcher_free(matcher);
    return result;
}

static const char *fault_in(const char *pattern)
{
    const char *fault;

    ck_assert_msg(matcher_new(bytes_of(pattern), INT64_MAX, &fault) == NULL, "%s was accepted",
                  pattern);
    return fault;
}

START_TEST(patterns_match_whole_names)
{
    static const struct {
        const char *pattern, *matches, *misses;
    } cases[] = {
        {"orders", "orders", "orders-eu"},
        {"orders.*", "orders-eu", "eu-orders"},
        {"a|ab", "ab", "abc"},
        {"a*?", "aaa", "ab"},
        {"^(eu|us)\\.pay$", "eu.pay", "eu-pay"},
        {"[\\w-.]+", "a-b.c_1", ""},
        {"[]a]", "a", "b"},
        {"[[:^digit:]]+", "abc", "ab1"},
        {"(?i)orders", "ORDERS", "order"},
        {"(?i:a)b", "Ab", "AB"},
        {"(?i)\\p{Lu}", "a", "1"},
        {"\\p{Latin}\\PL", "a1", "aa"},
        {"\\Qa.b\\E+", "a.bb", "a-b"},
        {"\\x61\\142\\x{63}", "abc", "ab"},
        {"(?P<region>eu)(?<rest>-\\d{1,2})", "eu-12", "eu-123"},
        {"\\55|\\608|\\t|\\x{D800}", "08", "t"},
        {"^*a", "a", "aa"},
        {"b|a{,3}", "b", "aaa"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_msg(match(cases[i].pattern, cases[i].matches) == MATCH_YES, "%s misses %s",
                      cases[i].pattern, cases[i].matches);
        ck_assert_msg(match(cases[i].pattern, cases[i].misses) == MATCH_NO, "%s matches %s",
                      cases[i].pattern, cases[i].misses);
    }
}
END_TEST

START_TEST(what_re2_refuses_is_refused_in_its_words)
{
    static const char *const cases[][2] = {
        {"(a", "missing closing )"},
        {"a)", "regexp/syntax: internal error"},
        {"[a", "missing closing ]"},
        {"*a", "missing argument to repetition operator"},
        {"(*UTF)a", "missing argument to repetition operator"},
        {"a*+", "invalid nested repetition operator"},
        {"a{2}{3}", "invalid nested repetition operator"},
        {"a{1001}", "invalid repeat count"},
        {"a{2,1}", "invalid repeat count"},
        {"(a)\\1", "invalid escape sequence"},
        {"a\\Z", "invalid escape sequence"},
        {"\\x{110000}", "invalid escape sequence"},
        {"a\\", "trailing backslash at end of expression"},
        {"(?!internal).*", "invalid or unsupported Perl syntax"},
        {"(?x)a", "invalid or unsupported Perl syntax"},
        {"(?<=a)b", "invalid named capture"},
        {"(?P<n>a)(?P<n>b)", "duplicate capture group name"},
        {"[z-a]", "invalid character class range"},
        {"[[:foo:]]", "invalid character class range"},
        {"(?P<a-b>c)", "invalid named capture"},
        {"[[:a-b:]]", "invalid character class range"},
        {"\\p{Lu", "invalid character class range"},
        {"\\p{Xan}", "invalid character class range"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(fault_in(cases[i][0]), cases[i][1]);
}
END_TEST

START_TEST(patterns_that_explode_under_backtracking_get_the_right_answer)
{
    const char *name = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaabc";

    ck_assert_int_eq(match("(a*)*b", name), MATCH_NO);
    ck_assert_int_eq(match("(a*)*d|a*bc", name), MATCH_YES);
}
END_TEST

START_TEST(large_counts_work)
{
    const char *pattern = "([a-z0-9]+[.-]?){1,20}-retry";

    ck_assert_int_eq(match(pattern, "com.acme.payments.order-events.v1"), MATCH_NO);
    ck_assert_int_eq(match(pattern, "com.acme.payments.order-events.v1-retry"), MATCH_YES);
    ck_assert_int_eq(match("(.*){500}[bc]d", "aaaaaaaaaaaaaaaaaaaaaaaad"), MATCH_NO);
    ck_assert_int_eq(match("(a{1000}){1000}|b", "b"), MATCH_YES);
    ck_assert_int_eq(match("((a{0,1000}){0,1000}){0,1000}", "aaa"), MATCH_YES);
    ck_assert_str_eq(fault_in("((a{0,200}){0,200}){0,200}"), "expression too large");
}
END_TEST

START_TEST(depth_costs_no_stack)
{
    static char deep[32002];

    memset(deep, '(', 16000);
    deep[16000] = 'a';
    memset(deep + 16001, ')', 16000);
    ck_assert_int_eq(match(deep, "a"), MATCH_YES);
}
END_TEST

START_TEST(an_id_may_be_long_or_outside_ascii)
{
    char id[1001] = {0};

    memset(id, 'a', 1000);
    ck_assert_int_eq(match("a{1000}", id), MATCH_YES);
    ck_assert_int_eq(match("a{0,999}", id), MATCH_NO);
    ck_assert_int_eq(match("caf[à-ü].", "café€"), MATCH_YES);
    ck_assert_int_eq(match("\\pL+", "café"), MATCH_TOO_COSTLY);
}
END_TEST

START_TEST(cost_is_linear_and_one_budget_covers_every_name)
{
    const char *fault;
    char name[250] = {0};
    struct matcher *matcher = matcher_new(BYTES("(a*)*b"), 100 * 249 * 10, &fault);
    int tested = 0;

    memset(name, 'a', 249);
    while (matcher_test(matcher, bytes_of(name)) == MATCH_NO)
        tested++;
    ck_assert(tested >= 100 && tested < 1000);
    matcher_free(matcher);
}
END_TEST

RUN_TESTS(NULL, NULL, patterns_match_whole_names, what_re2_refuses_is_refused_in_its_words,
          patterns_that_explode_under_backtracking_get_the_right_answer, large_counts_work,
          depth_costs_no_stack, an_id_may_be_long_or_outside_ascii,
          cost_is_linear_and_one_budget_covers_every_name)
