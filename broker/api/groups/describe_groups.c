#include "broker/api/handlers.h"
#include "broker/group/classic/classic.h"

constexpr int FIRST_NOT_FOUND_VERSION = 6;
constexpr int LONGEST_QUOTED_ID = 32000; /* Leaves the message short enough to send. */

static struct describe_groups_response_group *add_group(struct call *call,
                                                        struct describe_groups_response *response,
                                                        struct bytes id, enum kafka_error error)
{
    struct describe_groups_response_group *described =
        describe_groups_response_group_add(call->exchange.arena, &response->groups);

    described->group_id = id;
    described->error_code = error;
    return described;
}

static void describe(struct call *call, const struct group *group,
                     struct describe_groups_response_group *described)
{
    if (group != NULL && group->type == &classic_group_type) {
        classic_describe(group, call->exchange.arena, described);
        return;
    }
    described->group_state = BYTES("Dead");
    if (call->exchange.version < FIRST_NOT_FOUND_VERSION)
        return;
    described->error_code = KAFKA_GROUP_ID_NOT_FOUND;
    described->error_message = arena_printf(call->exchange.arena, "Group %.*s %s.",
                                            (int)MIN(described->group_id.size, LONGEST_QUOTED_ID),
                                            described->group_id.data,
                                            group == NULL ? "not found" : "is not a classic group");
}

enum reply handle_describe_groups(struct call *call, const struct describe_groups_request *request,
                                  struct describe_groups_response *response)
{
    FOR_EACH (id, request->groups) {
        struct resolved_group found = resolve_group(call, ACL_DESCRIBE, *id);
        struct describe_groups_response_group *described = add_group(
            call, response, *id, call_has_room(call) ? found.error : KAFKA_POLICY_VIOLATION);
        if (described->error_code == KAFKA_NONE)
            describe(call, found.group, described);
        if (described->error_code == KAFKA_NONE && request->include_authorized_operations)
            described->authorized_operations = ALL_GROUP_OPERATIONS;
    }
    return REPLY_NOW;
}

void refuse_describe_groups(struct call *call, const struct describe_groups_request *request,
                            struct describe_groups_response *response, enum kafka_error error)
{
    FOR_EACH (id, request->groups)
        add_group(call, response, *id, error);
}
