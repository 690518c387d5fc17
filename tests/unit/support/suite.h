/* Each test file is a program that ends with RUN_TESTS(). */
#pragma once

#include <check.h>

#include "protocol/support/bytes.h"

/* `tests` ends with NULL. The fixture functions run around each test, and may be NULL. */
int run_tests(const char *name, SFun set_up, SFun tear_down, const TTest *const *tests);

#define RUN_TESTS(set_up, tear_down, ...)                                                          \
    int main(void)                                                                                 \
    {                                                                                              \
        return run_tests(__FILE__, set_up, tear_down, (const TTest *[]){__VA_ARGS__, NULL});       \
    }

#define assert_bytes(actual, expected_text)                                                        \
    do {                                                                                           \
        struct bytes actual_ = (actual);                                                           \
        ck_assert_msg(bytes_equal(actual_, bytes_of(expected_text)), "%s is \"%.*s\", not \"%s\"", \
                      #actual, BYTES_ARGS(actual_), (const char *)(expected_text));                \
    } while (0)
