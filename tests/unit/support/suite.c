#include "tests/unit/support/suite.h"

#include <stdlib.h>

/* Only there to end a hang: sanitized tests on a busy machine are slow. */
enum {
    TIMEOUT_S = 120
};

int run_tests(const char *name, SFun set_up, SFun tear_down, const TTest *const *tests)
{
    Suite *suite = suite_create(name);
    TCase *cases = tcase_create("all");

    tcase_set_timeout(cases, TIMEOUT_S);
    tcase_add_checked_fixture(cases, set_up, tear_down);
    for (; *tests != NULL; tests++)
        tcase_add_test(cases, *tests);
    suite_add_tcase(suite, cases);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
