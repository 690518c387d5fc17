#include "broker/api/groups/common.h"

struct seen_id {
    UT_hash_handle by_id;
};

static enum kafka_error delete_group(struct call *call, struct bytes id)
{
    struct group *group = groups_find(call->broker->groups, id);
    enum kafka_error error = check_group_coordinator(call, id);

    if (error != KAFKA_NONE)
        return error;
    if (group == NULL)
        return KAFKA_GROUP_ID_NOT_FOUND;
    if (!group_summarize(group).is_empty)
        return KAFKA_NON_EMPTY_GROUP;
    return group_delete(group) ? KAFKA_NONE : KAFKA_COORDINATOR_NOT_AVAILABLE;
}

static void add_result(struct call *call, struct delete_groups_response *response, struct bytes id,
                       enum kafka_error error)
{
    *delete_groups_response_result_add(call->exchange.arena, &response->results) =
        (struct delete_groups_response_result){id, error};
}

enum reply handle_delete_groups(struct call *call, const struct delete_groups_request *request,
                                struct delete_groups_response *response)
{
    struct seen_id *seen_ids = NULL, *seen;

    FOR_EACH (id, request->groups_names) {
        MAP_FIND(by_id, seen_ids, *id, seen);
        if (seen != NULL)
            continue;
        seen = arena_alloc(call->exchange.arena, sizeof *seen);
        MAP_ADD(by_id, seen_ids, *id, seen);
        add_result(call, response, *id, delete_group(call, *id));
    }
    HASH_CLEAR(by_id, seen_ids);
    return REPLY_NOW;
}

void refuse_delete_groups(struct call *call, const struct delete_groups_request *request,
                          struct delete_groups_response *response, enum kafka_error error)
{
    FOR_EACH (id, request->groups_names)
        add_result(call, response, *id, error);
}
