#include "broker/api/handlers.h"
#include "broker/group/removal.h"

static enum kafka_error delete_group(struct call *call, struct bytes id)
{
    struct resolved_group found = resolve_group(call, ACL_DELETE, id);
    struct group *group = found.group;

    if (group == NULL)
        return found.error != KAFKA_NONE ? found.error : KAFKA_GROUP_ID_NOT_FOUND;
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
    struct bytes_array ids = request->groups_names;
    const uint8_t *occurrences =
        lists_find_repeats(ids.items, sizeof *ids.items, ids.count, call->exchange.arena);

    FOR_EACH (id, ids)
        if (*occurrences++ != OCCURS_AGAIN)
            add_result(call, response, *id, delete_group(call, *id));
    return REPLY_NOW;
}

void refuse_delete_groups(struct call *call, const struct delete_groups_request *request,
                          struct delete_groups_response *response, enum kafka_error error)
{
    FOR_EACH (id, request->groups_names)
        add_result(call, response, *id, error);
}
