#include "broker/api/handlers.h"
#include "broker/group/consumer/consumer.h"

static struct consumer_group_describe_response_group *
add_group(struct call *call, struct consumer_group_describe_response *response, struct bytes id,
          enum kafka_error error)
{
    struct consumer_group_describe_response_group *group =
        consumer_group_describe_response_group_add(call->exchange.arena, &response->groups);

    group->group_id = id;
    group->error_code = error;
    return group;
}

enum reply handle_consumer_group_describe(struct call *call,
                                          const struct consumer_group_describe_request *request,
                                          struct consumer_group_describe_response *response)
{
    FOR_EACH (id, request->group_ids) {
        struct resolved_group found = resolve_named_group(call, ACL_DESCRIBE, *id);
        enum kafka_error error = !call_serves(call, REBALANCE_PROTOCOL_CONSUMER)
                                     ? KAFKA_UNSUPPORTED_VERSION
                                 : call_has_room(call) ? found.error
                                                       : KAFKA_POLICY_VIOLATION;
        struct consumer_group_describe_response_group *group =
            add_group(call, response, *id, error);
        if (error == KAFKA_NONE)
            consumer_group_describe(found.group, group, call->exchange.arena);
        if (group->error_code == KAFKA_NONE && request->include_authorized_operations)
            group->authorized_operations = ALL_GROUP_OPERATIONS;
    }
    return REPLY_NOW;
}

void refuse_consumer_group_describe(struct call *call,
                                    const struct consumer_group_describe_request *request,
                                    struct consumer_group_describe_response *response,
                                    enum kafka_error error)
{
    FOR_EACH (id, request->group_ids)
        add_group(call, response, *id, error);
}
