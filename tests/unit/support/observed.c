#include "tests/unit/support/observed.h"

#include "broker/base/findings.h"
#include "broker/control/group_json.h"

const char *observed_rebalance(struct world *world, const char *key)
{
    json_t *list = rebalances_to_json(groups_find(world->broker->groups, BYTES("g")));
    char *text = json_dumps(json_object_get(json_array_get(list, json_array_size(list) - 1), key),
                            JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(6));
    const char *copy = arena_copy(&world->arena, bytes_of(text)).data;

    free(text);
    json_decref(list);
    return copy;
}

const char *observed_findings(struct world *world)
{
    struct bytes kinds = BYTES("");

    FOR_EACH_FINDING (finding, world->broker->env.findings)
        kinds = arena_printf(&world->arena, "%s%s ", kinds.data, finding->type->name);
    return kinds.data;
}
