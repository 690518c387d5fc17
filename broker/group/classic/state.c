#include "broker/group/classic/state.h"

#include <assert.h>

void *classic_new_body(struct group *group)
{
    struct classic_group *classic = xcalloc(1, sizeof *classic);

    classic->group = group;
    classic->env = group->groups->env;
    return classic;
}

void classic_enter(struct classic_group *classic, enum classic_state state)
{
    assert(state == CLASSIC_PREPARING
               ? classic->state != CLASSIC_PREPARING
               : state == CLASSIC_COMPLETING && classic->state == CLASSIC_PREPARING);
    classic->is_first_round = classic->state == CLASSIC_EMPTY;
    classic->state = state;
    classic->state_since_ms = classic->env->clock->now_ms;
}

enum kafka_error classic_identify(struct classic_group *classic, struct bytes member_id,
                                  struct bytes instance_id, struct classic_member **member)
{
    struct group *group = classic->group;
    struct member *found = bytes_is_null(instance_id)
                               ? group_find_member(group, member_id)
                               : group_find_static_member(group, instance_id);

    if (found == NULL)
        return KAFKA_UNKNOWN_MEMBER_ID;
    if (!bytes_is_null(instance_id) && !bytes_equal(found->identity.id, member_id)) {
        GROUP_EMIT(group, EVENT_INSTANCE_FENCED, .refused = &found->identity);
        return KAFKA_FENCED_INSTANCE_ID;
    }
    *member = as_classic(found);
    return KAFKA_NONE;
}

enum kafka_error classic_identify_current(struct classic_group *classic, struct bytes member_id,
                                          struct bytes instance_id, int32_t generation,
                                          struct classic_member **member)
{
    enum kafka_error error = classic_identify(classic, member_id, instance_id, member);
    return error == KAFKA_NONE && generation != classic->generation ? KAFKA_ILLEGAL_GENERATION
                                                                    : error;
}
