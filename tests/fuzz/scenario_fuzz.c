/* Scenario files, compiled and planned but not played. */
#include "broker/check/suite.h"
#include "protocol/codec/catalog.h"
#include "protocol/support/map.h"
#include "tests/fuzz/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct target target = {.node_count = 1, .facts = json_pack("{si}", "nodes", 1)};
    for (const struct api_spec *const *api = api_catalog; *api != NULL; api++)
        target.served[(*api)->key] = (*api)->versions;

    struct suite suite = {.filters = (char *[]){NULL}};
    struct problem problem;
    (void)suite_add_path(&suite, as_file((struct bytes){(const char *)data, size}), &problem);
    struct scenario *scenario;
    DL_FOREACH (suite.scenarios, scenario) {
        if (scenario->outcome == OUTCOME_PASSED)
            (void)plan_make(&scenario->plan, scenario->steps, &target, &problem);
    }
    suite_free(&suite);
    target_free(&target);
    return 0;
}
