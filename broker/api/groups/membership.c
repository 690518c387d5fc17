/* JoinGroup, SyncGroup, Heartbeat and LeaveGroup, for a group of any type. */
#include "broker/api/handlers.h"
#include "broker/group/classic/classic.h"

/* To a classic member, a group that cannot serve it is no group. */
static inline struct group *find_serving_group(struct call *call, struct bytes id,
                                               enum kafka_error *error)
{
    struct resolved_group found = resolve_named_group(call, ACL_READ, id);
    *error = found.error;
    return found.group != NULL && found.group->type->classic_api != NULL ? found.group : NULL;
}

static enum kafka_error check_join(const struct call *call,
                                   const struct join_group_request *request,
                                   struct resolved_group found)
{
    const struct settings *settings = call->broker->env.settings;

    if (request->group_id.size == 0)
        return KAFKA_INVALID_GROUP_ID;
    if (request->session_timeout_ms < settings->group_min_session_timeout_ms ||
        request->session_timeout_ms > settings->group_max_session_timeout_ms)
        return KAFKA_INVALID_SESSION_TIMEOUT;
    return found.error;
}

enum reply handle_join_group(struct call *call, const struct join_group_request *request,
                             struct join_group_response *response)
{
    struct resolved_group found = resolve_group(call, ACL_READ, request->group_id);
    struct group *group = found.group;
    struct join_group_request join = *request;
    enum kafka_error error = check_join(call, request, found);

    if (error == KAFKA_NONE && group != NULL && group->type->classic_api == NULL)
        error = KAFKA_INCONSISTENT_GROUP_PROTOCOL;
    if (error != KAFKA_NONE) {
        refuse_join_group(call, request, response, error);
        if (error == KAFKA_INVALID_GROUP_ID || error == KAFKA_INVALID_SESSION_TIMEOUT)
            response->member_id = request->member_id;
        return REPLY_NOW;
    }
    if (call->exchange.version == 0)
        join.rebalance_timeout_ms = join.session_timeout_ms;
    if (group == NULL || (group->type != &classic_group_type && group_summarize(group).is_empty))
        return classic_join_afresh(call->broker->groups, group, &call->exchange, &join);
    return group->type->classic_api->join(group, &call->exchange, &join);
}

void refuse_join_group(struct call *call, const struct join_group_request *request,
                       struct join_group_response *response, enum kafka_error error)
{
    response->error_code = error;
    response->protocol_name = NULL_BYTES;
}

enum reply handle_sync_group(struct call *call, const struct sync_group_request *request,
                             struct sync_group_response *response)
{
    enum kafka_error error;
    struct group *group = find_serving_group(call, request->group_id, &error);

    if (call->exchange.version >= 5 &&
        (bytes_is_null(request->protocol_type) || bytes_is_null(request->protocol_name)))
        error = KAFKA_INCONSISTENT_GROUP_PROTOCOL;
    if (error == KAFKA_NONE && (group == NULL || group_summarize(group).is_empty))
        error = KAFKA_UNKNOWN_MEMBER_ID;
    if (error == KAFKA_NONE)
        return group->type->classic_api->sync(group, &call->exchange, request);
    refuse_sync_group(call, request, response, error);
    return REPLY_NOW;
}

DEFINE_PLAIN_REFUSAL(sync_group)

enum reply handle_heartbeat(struct call *call, const struct heartbeat_request *request,
                            struct heartbeat_response *response)
{
    enum kafka_error error;
    struct group *group = find_serving_group(call, request->group_id, &error);

    if (group != NULL)
        return group->type->classic_api->heartbeat(group, &call->exchange, request);
    /* A coordinator that is loading lets members believe that all is well. */
    if (error != KAFKA_COORDINATOR_LOAD_IN_PROGRESS)
        refuse_heartbeat(call, request, response,
                         error != KAFKA_NONE ? error : KAFKA_UNKNOWN_MEMBER_ID);
    return REPLY_NOW;
}

DEFINE_PLAIN_REFUSAL(heartbeat)

static void list_leaver(struct call *call, struct leave_group_response *response,
                        struct bytes member_id, struct bytes instance_id, enum kafka_error error)
{
    *leave_group_response_member_add(call->exchange.arena, &response->members) =
        (struct leave_group_response_member){member_id, instance_id, error};
}

enum reply handle_leave_group(struct call *call, const struct leave_group_request *request,
                              struct leave_group_response *response)
{
    enum kafka_error error;
    struct group *group = find_serving_group(call, request->group_id, &error);
    bool is_batched = call->exchange.version >= 3;

    if (error != KAFKA_NONE) {
        refuse_leave_group(call, request, response, error);
        return REPLY_NOW;
    }
    error = group == NULL ? KAFKA_UNKNOWN_MEMBER_ID : KAFKA_NONE;
    if (!is_batched)
        list_leaver(call, response, request->member_id, NULL_BYTES, error);
    FOR_EACH (member, request->members)
        list_leaver(call, response, member->member_id, member->group_instance_id, error);
    if (group != NULL)
        group->type->classic_api->leave(group, request, response);
    if (!is_batched && response->error_code == KAFKA_NONE)
        response->error_code = response->members.items[0].error_code;
    return REPLY_NOW;
}

DEFINE_PLAIN_REFUSAL(leave_group)
